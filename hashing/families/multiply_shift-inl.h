// Dietzfelbinger's multiply-shift: a * key mod 2^64 for a random odd a. The
// shift is the reduction to a range, which takes the top bits. A string is a
// vector of its length and its 32-bit pieces, each with a multiplier of its
// own.

#if defined(BLOOMLAB_HASHING_FAMILIES_MULTIPLY_SHIFT_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_MULTIPLY_SHIFT_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_MULTIPLY_SHIFT_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_MULTIPLY_SHIFT_INL_H_
#endif

#include <array>
#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class MultiplyShift {
 public:
  static constexpr uint32_t kLengthClasses[] = {4, 8, 12, 16, 32, 48, 64};
  static constexpr HashTraits kTraits = {
      .name = "multiply-shift",
      .summary = "one multiplication by a random odd number",
      .length_classes = kLengthClasses};

  explicit MultiplyShift(uint64_t seed) : seed_(seed) {
    for (size_t i = 0; i < first_.size(); ++i) first_[i] = Derive(i);
  }

  uint64_t operator()(std::string_view key) const {
    uint64_t sum = first_[0] * key.size();
    size_t i = 1;
    for (; key.size() > 4; key.remove_prefix(4)) {
      sum += Multiplier(i++) * Read<uint32_t>(key.data());
    }
    return sum + Multiplier(i) * ReadShort(key.data(), key.size());
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    return key * Splat<V>(first_[0]);
  }

 private:
  uint64_t Derive(size_t i) const { return DeriveSeed(seed_, i) | 1; }
  uint64_t Multiplier(size_t i) const {
    return i < first_.size() ? first_[i] : Derive(i);
  }

  uint64_t seed_;
  std::array<uint64_t, 257> first_{};  // Enough for keys of 1 KiB.
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_MULTIPLY_SHIFT_INL_H_
