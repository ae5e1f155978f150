// A cache line of eight 64-bit words, with K/8 bits in each.
//
//   | ..1..... | 1....... | .....1.. |  ...  | ...1.... |
//
// Draws: the line, then K from 64, word after word.
// F = the mean of E(64, i, K/8)^8 over a line's load i.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT512_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT512_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT512_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT512_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/split_layout-inl.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/internal/remix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Split512 : SplitLayout<Split512, uint64_t> {
  static constexpr LayoutTraits kTraits = {
      .name = "split512",
      .summary = "K/8 bits in each 64-bit word of a cache line",
      .block_bits = 512,
      .groups = 8,
      .max_k = 16};

  template <class Draws>
  static HWY_INLINE V64 Bits(const Draws& draws, int plane, size_t first_word) {
    if constexpr (!Draws::kHasHash) {
      return WidenBytes(D(), draws.StoredPlane(plane), first_word);
    } else {
#if BLOOMLAB_HAS_ROTATION
      if (plane == 0) {
        const auto product =
            draws.InFirstLane() * hn::Set(D128(), kFirstPlaneFactor);
        return hn::PromoteTo(
            D(), hn::ResizeBitCast(hn::Rebind<uint8_t, D>(), product));
      }
#endif
      return WidenBytes(D(), draws.Plane(plane) & kPlaneMask, first_word);
    }
  }

#if BLOOMLAB_HAS_BYTE_PERMUTE
  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Lookup(const uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k, bool* found) {
    const auto missing_of = [&](int g) HWY_ATTR {
      const V plane = draws.Plane(g);
      const V bytes = (Shr<3>(plane) & Splat<V>(0x0707070707070707)) |
                      Splat<V>(0x3830282018100800);
      return MissingInLines(words, offsets, bytes, plane);
    };
    V missing = missing_of(0);
    if (k > 8) missing = missing | missing_of(1);
    StoreFound(missing, found);
  }
#endif
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT512_INL_H_
