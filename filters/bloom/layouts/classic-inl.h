// Bloom's own layout: K bits anywhere, repeats allowed. The lowest F for its
// memory, and K cache misses per key.
//
//   | ...1..........1....1.................1........1.. |
//
// Draws: K from M.
// F = E(M, N, K), the chance that K draws all hit bits set by KN others.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_CLASSIC_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_CLASSIC_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_CLASSIC_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_CLASSIC_INL_H_
#endif

#include <cstdint>

#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/internal/simd.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Classic {
  static constexpr LayoutTraits kTraits = {
      .name = "classic", .summary = "K bits anywhere in the filter"};

  // Where the range of draw j begins.
  static uint64_t FirstBit(int /*j*/, uint64_t /*range*/) { return 0; }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_CLASSIC_INL_H_
