// A cache line of two groups of four words, with K/2 bits in one word of each
// (Lang, Neumann, Kemper and Boncz's cache-sectorized filter).
//
//   | ...... | 1.1..1 | ...... | ...... || ...... | ...... | .11..1 | ...... |
//
// Draws: the line, then K from 256, for the two groups in turn.
// F = the mean over a line's load i of (the mean of E(64, j, K/2) over a word's
// load j ~ Binomial(i, 1/4))^2.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SECTOR512_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SECTOR512_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SECTOR512_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SECTOR512_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/word_layout-inl.h"
#include "bloomlab/filters/layout.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Sector512 : WordLayout<Sector512> {
  static constexpr LayoutTraits kTraits = {
      .name = "sector512",
      .summary =
          "K/2 bits in each of two words, one from each half of a cache line",
      .block_bits = 512,
      .groups = 2,
      .lanes = 4,
      .max_k = 64};

  template <class Draws, class Visit>
  static HWY_INLINE void ForEachWord(const Draws& draws, int k,
                                     const Visit& visit) {
    using V = typename Draws::Value;
    const V first = draws.Plane(0);
    visit(Shr<6>(first) & Splat<V>(3), WordMask<2>(draws, 0, k));
    visit((Shr<8 + 6>(first) & Splat<V>(3)) | Splat<V>(4),
          WordMask<2>(draws, 1, k));
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SECTOR512_INL_H_
