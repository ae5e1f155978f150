// The division method: draw = (v mod p) mod r, with a random prime p for each
// draw, all distinct. A key below every prime gets the same draw from all of
// them; that weakness belongs to the family.

#if defined(BLOOMLAB_HASHING_FAMILIES_DIVISION_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_DIVISION_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_DIVISION_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_DIVISION_INL_H_
#endif

#include <algorithm>
#include <span>
#include <vector>

#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/internal/modulus-inl.h"
#include "bloomlab/hashing/internal/primes.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Family, uint64_t kBase>
class DivisionByPrimes {
 public:
  static std::vector<Family> ForRanges(uint64_t seed,
                                       std::span<const uint64_t> ranges,
                                       int hash_bits) {
    std::vector<PrimeWindow> windows;
    for (const uint64_t range : ranges) {
      windows.push_back(Family::Window(range, ranges.size()));
    }
    std::vector<Family> functions;
    for (const uint64_t p : DistinctPrimes(seed, windows)) {
      functions.emplace_back(p, ranges[functions.size()], hash_bits);
    }
    return functions;
  }

  DivisionByPrimes(uint64_t p, uint64_t range, int hash_bits)
      : residue_(p), to_draw_(p, range, hash_bits) {}

  template <class Key>
  HWY_INLINE auto operator()(Key key) const {
    return to_draw_(residue_(key));
  }

 private:
  KeyResidue<kBase> residue_;
  ResidueToDraw to_draw_;
};

struct Division : DivisionByPrimes<Division, 256> {
  using DivisionByPrimes::DivisionByPrimes;

  static constexpr HashTraits kTraits = {
      .name = "division",
      .summary = "the key in base 256, modulo a prime just below the range",
      .length_classes = KeyResidue<256>::kLengthClasses};

  // What lies above a prime is never drawn, so the window is as narrow as will
  // hold enough of them, and never more than 2% of the range. A smaller range
  // takes primes of 16 to 20 bits (more if need be) that wrap around it at
  // least 8 times, which keeps the draws even.
  static PrimeWindow Window(uint64_t range, size_t num_primes) {
    const uint64_t width =
        std::max<uint64_t>({range / 4096, 64 * num_primes, 1024});
    if (width <= range / 50) return {range - width, range};
    return {std::max<uint64_t>(1 << 15, 8 * range),
            std::max<uint64_t>(1 << 20, 16 * range)};
  }
};

struct DivisionSmall : DivisionByPrimes<DivisionSmall, 53> {
  using DivisionByPrimes::DivisionByPrimes;

  static constexpr HashTraits kTraits = {
      .name = "division-small",
      .summary = "as in introductory books: base 53, primes below 10,000",
      .length_classes = KeyResidue<53>::kLengthClasses};

  static PrimeWindow Window(uint64_t /*range*/, size_t /*num_primes*/) {
    return {1'000, 10'000};
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_DIVISION_INL_H_
