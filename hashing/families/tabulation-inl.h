// Simple tabulation (Zobrist; Patrascu and Thorup): the XOR of one random table
// entry for each of an integer's eight bytes. A string goes through the same
// tables 8 bytes at a time, each time XORed with the value so far, which starts
// as the hash of its length.

#if defined(BLOOMLAB_HASHING_FAMILIES_TABULATION_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_TABULATION_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_TABULATION_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_TABULATION_INL_H_
#endif

#include <array>
#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Tabulation {
 public:
  static constexpr uint32_t kLengthClasses[] = {3,  8,  16, 24, 32,
                                                40, 48, 56, 64};
  static constexpr HashTraits kTraits = {
      .name = "tabulation",
      .summary = "simple tabulation: eight random tables, one for each byte",
      .length_classes = kLengthClasses};

  explicit Tabulation(uint64_t seed) {
    for (size_t i = 0; i < tables_.size(); ++i)
      tables_[i] = DeriveSeed(seed, i);
  }

  uint64_t operator()(std::string_view key) const {
    uint64_t h = (*this)(uint64_t{key.size()});
    for (; key.size() > 8; key.remove_prefix(8)) {
      h = (*this)(h ^ Read<uint64_t>(key.data()));
    }
    return (*this)(h ^ ReadShort(key.data(), key.size()));
  }

  uint64_t operator()(uint64_t key) const {
    uint64_t h = 0;
    for (size_t i = 0; i < 8; ++i)
      h ^= tables_[256 * i + ((key >> 8 * i) & 0xff)];
    return h;
  }

 private:
  std::array<uint64_t, size_t{8} * 256> tables_{};
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_TABULATION_INL_H_
