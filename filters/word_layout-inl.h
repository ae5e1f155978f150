// The base of blocked layouts whose keys set bits in a few 64-bit words. Such a
// layout provides, for one key or a vector of them,
//
//   static void ForEachWord(const Draws& draws, int k, Visit visit);
//
// which calls visit(word within the block, mask) for each.

#if defined(BLOOMLAB_FILTERS_WORD_LAYOUT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_WORD_LAYOUT_INL_H_
#undef BLOOMLAB_FILTERS_WORD_LAYOUT_INL_H_
#else
#define BLOOMLAB_FILTERS_WORD_LAYOUT_INL_H_
#endif

#include "bloomlab/filters/probes-inl.h"
#include "bloomlab/hashing/remix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// The bits that draws first, first + stride, ... below k name in a word.
template <int kStride, class Draws>
HWY_INLINE auto WordMask(const Draws& draws, int first, int k) {
  using V = decltype(draws.Plane(0));
  V mask = Splat<V>(0);
  for (int j = first; j < k;) {
    V plane = draws.Plane(j / kDrawsPerPlane);
    if (first != 0) plane = Shr<8>(plane);
    HWY_UNROLL(8)
    for (int i = 0; i < kDrawsPerPlane / kStride && j < k; ++i, j += kStride) {
      mask = mask | OneHot(plane);
      plane = Shr<8 * kStride>(plane);
    }
  }
  return mask;
}

template <class Layout>
struct WordLayout {
  template <class Draws>
  static HWY_INLINE void InsertOne(uint64_t* block, const Draws& draws, int k) {
    Layout::ForEachWord(draws, k,
                        [block](uint64_t word, uint64_t mask)
                            HWY_ATTR { block[word] |= mask; });
  }

  template <class Draws>
  static HWY_INLINE bool LookupOne(const uint64_t* block, const Draws& draws,
                                   int k) {
    uint64_t missing = 0;
    Layout::ForEachWord(draws, k, [&](uint64_t word, uint64_t mask) HWY_ATTR {
      missing |= mask & ~block[word];
    });
    return missing == 0;
  }

  // Masks are made in vectors but ORed in one by one: a scatter would lose bits
  // whenever two keys share a word.
  template <class Tile>
  static HWY_INLINE void InsertVector(uint64_t* words, const Tile& tile,
                                      size_t i, int k) {
    const V64 offsets = tile.offsets.At(i);
    Layout::ForEachWord(tile.template Draws<V64>(i), k,
                        [&](V64 word, V64 mask) HWY_ATTR {
                          HWY_ALIGN uint64_t indices[kLanes];
                          HWY_ALIGN uint64_t masks[kLanes];
                          StoreLanes(offsets + word, indices);
                          StoreLanes(mask, masks);
                          KeepInMemory(indices, masks);
                          for (size_t lane = 0; lane < kLanes; ++lane)
                            words[indices[lane]] |= masks[lane];
                        });
  }

  template <class Tile>
  static HWY_INLINE void LookupVector(const uint64_t* words, const Tile& tile,
                                      size_t i, int k, bool* found) {
    const V64 offsets = tile.offsets.At(i);
    V64 missing = Splat<V64>(0);
    Layout::ForEachWord(
        tile.template Draws<V64>(i), k, [&](V64 word, V64 mask) HWY_ATTR {
          HWY_ALIGN uint64_t indices[kLanes];
          StoreLanes(offsets + word, indices);
          KeepInMemory(indices);
          missing = missing | hn::AndNot(GatherWords(words, indices), mask);
        });
    StoreFound(missing, found);
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_WORD_LAYOUT_INL_H_
