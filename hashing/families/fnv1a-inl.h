// Fowler, Noll and Vo's FNV-1a, 64 bits. It has no seed of its own: ours is
// XORed into the offset basis.

#if defined(BLOOMLAB_HASHING_FAMILIES_FNV1A_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_FNV1A_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_FNV1A_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_FNV1A_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Fnv1a {
 public:
  static constexpr HashTraits kTraits = {.name = "fnv1a",
                                         .summary = "FNV-1a, 64 bits"};

  explicit Fnv1a(uint64_t seed) : basis_(0xcbf29ce484222325 ^ seed) {}

  uint64_t operator()(std::string_view key) const {
    uint64_t h = basis_;
    for (const char byte : key) h = (h ^ static_cast<uint8_t>(byte)) * kPrime;
    return h;
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    V h = Splat<V>(basis_);
    for (int i = 0; i < 8; ++i, key = Shr<8>(key)) {
      h = (h ^ (key & Splat<V>(0xff))) * Splat<V>(kPrime);
    }
    return h;
  }

 private:
  static constexpr uint64_t kPrime = 0x100000001b3;

  uint64_t basis_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_FNV1A_INL_H_
