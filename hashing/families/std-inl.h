// std::hash of the library that bloomlab was built with; in libstdc++ and
// libc++ an integer is its own hash. It has no seed: ours is XORed into the
// result.

#if defined(BLOOMLAB_HASHING_FAMILIES_STD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_STD_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_STD_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_STD_INL_H_
#endif

#include <functional>
#include <string_view>

#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class StdHash {
 public:
  static constexpr HashTraits kTraits = {
      .name = "std", .summary = "std::hash of this build", .stable = false};

  explicit StdHash(uint64_t seed) : seed_(seed) {}

  uint64_t operator()(std::string_view key) const {
    return std::hash<std::string_view>()(key) ^ seed_;
  }
  uint64_t operator()(uint64_t key) const {
    return std::hash<uint64_t>()(key) ^ seed_;
  }

 private:
  uint64_t seed_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_STD_INL_H_
