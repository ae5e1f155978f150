// A set of uniformly random 64-bit values in 10 to 15 bytes each.
//
// It is 32 tables that grow by half, one at a time, when 80% full. A
// general-purpose set doubles all at once, and peaks at 31 bytes. A table is
// probed a cache line at a time, with no branch on each slot to mispredict.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "bloomlab/filters/internal/bit_array.h"

namespace bloomlab {

class FingerprintSet {
 public:
  // Calls on_new(i) for each value i that it did not hold, in order.
  template <class OnNew>
  void InsertAll(std::span<const uint64_t> values, const OnNew& on_new) {
    constexpr size_t kAhead = 32;
    for (size_t i = 0; i < values.size(); ++i) {
      if (i + kAhead < values.size()) Prefetch(values[i + kAhead]);
      if (Insert(values[i])) on_new(i);
    }
  }

  // True if the value is new.
  bool Insert(uint64_t value) {
    if (value == kFree) return !std::exchange(has_free_value_, true);
    Table& table = tables_[value % kTables];
    for (size_t i = table.Home(value);; i = table.After(i)) {
      Line& line = table.lines[i];
      bool found = false;
      size_t used = 0;
      for (const uint64_t held : line.slots) {
        found |= held == value;
        used += held != kFree;
      }
      if (found) return false;
      if (used == kSlots) continue;
      line.slots[used] = value;
      if (5 * ++table.size > 4 * kSlots * table.lines.size()) table.Grow();
      return true;
    }
  }

  void Prefetch(uint64_t value) const {
    const Table& table = tables_[value % kTables];
    const Line* home = &table.lines[table.Home(value)];
    __builtin_prefetch(home);
    __builtin_prefetch(home + 1);
  }

 private:
  static constexpr uint64_t kFree = 0;
  static constexpr size_t kTables = 32;
  static constexpr size_t kSlots = 8;

  struct alignas(64) Line {
    std::array<uint64_t, kSlots> slots;  // The free ones last.
  };

  // On huge pages, without which most of the time goes to finding pages.
  static BitArray Allocate(size_t num_lines) {
    absl::StatusOr<BitArray> memory =
        BitArray::Create(8 * sizeof(Line) * num_lines);
    if (!memory.ok()) throw std::bad_alloc();
    return *std::move(memory);
  }
  static std::span<Line> LinesOf(BitArray& memory) {
    return {reinterpret_cast<Line*>(memory.words().data()),
            memory.words().size() / kSlots};
  }

  struct Table {
    // Homes keep the values' order, so growing reads and writes in sequence.
    size_t Home(uint64_t value) const {
      return ((value >> 32) * lines.size()) >> 32;
    }
    size_t After(size_t i) const { return i + 1 == lines.size() ? 0 : i + 1; }

    void Grow() {
      const BitArray old_memory =
          std::exchange(memory, Allocate(lines.size() * 3 / 2));
      const std::span<const Line> old = std::exchange(lines, LinesOf(memory));
      std::vector<uint16_t> used(lines.size());
      for (const Line& line : old) {
        for (const uint64_t value : line.slots) {
          size_t i = Home(value);
          while (used[i] == kSlots) i = After(i);
          lines[i].slots[used[i]] = value;
          used[i] += value != kFree;
        }
      }
    }

    BitArray memory = Allocate(2);
    std::span<Line> lines = LinesOf(memory);
    size_t size = 0;
  };

  std::array<Table, kTables> tables_;
  bool has_free_value_ = false;
};

}  // namespace bloomlab
