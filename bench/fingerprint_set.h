// A set of uniformly random 64-bit values in 10 to 15 bytes each.
//
// It is 256 linear-probing tables that grow by half, one at a time, when 80%
// full. A general-purpose set doubles all at once, and peaks at 31 bytes.

#ifndef BLOOMLAB_BENCH_FINGERPRINT_SET_H_
#define BLOOMLAB_BENCH_FINGERPRINT_SET_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace bloomlab {

class FingerprintSet {
 public:
  // True if the value is new.
  bool Insert(uint64_t value) {
    if (value == kFree) return !std::exchange(has_free_value_, true);
    Table& table = tables_[value % kTables];
    uint64_t& slot = table.Find(value);
    if (slot == value) return false;
    slot = value;
    if (5 * ++table.size > 4 * table.slots.size()) table.Grow();
    return true;
  }

  void Prefetch(uint64_t value) const {
    const Table& table = tables_[value % kTables];
    __builtin_prefetch(&table.slots[table.Home(value)]);
  }

 private:
  static constexpr uint64_t kFree = 0;
  static constexpr size_t kTables = 256;

  struct Table {
    // Homes keep the values' order, so growing reads and writes in sequence.
    size_t Home(uint64_t value) const {
      return ((value >> 32) * slots.size()) >> 32;
    }

    // The slot that holds the value, or the free one that would.
    uint64_t& Find(uint64_t value) {
      size_t i = Home(value);
      while (slots[i] != kFree && slots[i] != value) {
        if (++i == slots.size()) i = 0;
      }
      return slots[i];
    }

    void Grow() {
      const std::vector<uint64_t> old =
          std::exchange(slots, std::vector<uint64_t>(slots.size() * 3 / 2));
      for (const uint64_t value : old) {
        if (value != kFree) Find(value) = value;
      }
    }

    std::vector<uint64_t> slots = std::vector<uint64_t>(16);
    size_t size = 0;
  };

  std::array<Table, kTables> tables_;
  bool has_free_value_ = false;
};

}  // namespace bloomlab

#endif  // BLOOMLAB_BENCH_FINGERPRINT_SET_H_
