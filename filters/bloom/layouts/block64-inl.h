// One 64-bit word with all K bits: one load per key, and the highest F.
//
//   | ..1....1.1......1...1... |
//
// Draws: the word, then K from 64.
// F = the mean of E(64, i, K) over a word's load i.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK64_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK64_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK64_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK64_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/word_layout-inl.h"
#include "bloomlab/filters/layout.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Block64 : WordLayout<Block64> {
  static constexpr LayoutTraits kTraits = {
      .name = "block64",
      .summary = "K bits in one 64-bit word",
      .block_bits = 64,
      .max_k = 64};

  template <class Draws, class Visit>
  static HWY_INLINE void ForEachWord(const Draws& draws, int k,
                                     const Visit& visit) {
    using V = typename Draws::Value;
    visit(Splat<V>(0), WordMask<1>(draws, 0, k));
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK64_INL_H_
