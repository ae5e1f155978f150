// K equal slices with one bit in each, so that a key's bits never coincide.
//
//   | ....1..... | .1........ | ........1. | ...1...... |
//
// Draws: K from M/K.
// F = (1 - (1 - K/M)^N)^K.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_PARTITIONED_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_PARTITIONED_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_PARTITIONED_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_PARTITIONED_INL_H_
#endif

#include <cstdint>

#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/internal/simd.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Partitioned {
  static constexpr LayoutTraits kTraits = {
      .name = "partitioned",
      .summary = "one bit in each of K slices",
      .groups = LayoutTraits::kOnePerDraw};

  // Where the range of draw j begins.
  static uint64_t FirstBit(int j, uint64_t range) { return j * range; }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_PARTITIONED_INL_H_
