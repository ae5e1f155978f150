// Carter and Wegman's universal family: draw = ((a v + b) mod p) mod r, with
// p = 2^61 - 1, and a random a > 0 and b for each draw.

#if defined(BLOOMLAB_HASHING_FAMILIES_CARTER_WEGMAN_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_CARTER_WEGMAN_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_CARTER_WEGMAN_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_CARTER_WEGMAN_INL_H_
#endif

#include <span>
#include <vector>

#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/internal/modulus-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class CarterWegman {
 public:
  static constexpr HashTraits kTraits = {
      .name = "carter-wegman",
      .summary =
          "(a*v + b) modulo 2^61 - 1, the universal relative of division",
      .bits = 61,
      .length_classes = KeyResidue<256>::kLengthClasses};

  static std::vector<CarterWegman> ForRanges(uint64_t seed,
                                             std::span<const uint64_t> ranges,
                                             int hash_bits) {
    std::vector<CarterWegman> functions;
    for (const uint64_t range : ranges) {
      functions.emplace_back(DeriveSeed(seed, functions.size()), range,
                             hash_bits);
    }
    return functions;
  }

  CarterWegman(uint64_t seed, uint64_t range, int hash_bits)
      : times_a_(1 + DeriveSeed(seed, 0) % (kPrime - 1), kPrime),
        b_(DeriveSeed(seed, 1) % kPrime),
        to_draw_(kPrime, range, hash_bits) {}

  uint64_t operator()(std::string_view key) const {
    return (*this)(residue_(key));
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    return to_draw_(WrapOnce(times_a_(key) + Splat<V>(b_), kPrime));
  }

 private:
  static constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;

  KeyResidue<256> residue_{kPrime};
  ModularFactor times_a_;
  uint64_t b_;
  ResidueToDraw to_draw_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_CARTER_WEGMAN_INL_H_
