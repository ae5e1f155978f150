// The base of blocked layouts whose keys set bits in a few 64-bit words. Such a
// layout provides, for one key or a vector of them,
//
//   static void ForEachWord(const Draws& draws, int k, Visit visit);
//
// which calls visit(word within the block, mask) for each.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_WORD_LAYOUT_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_WORD_LAYOUT_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_WORD_LAYOUT_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_WORD_LAYOUT_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/probes-inl.h"
#include "bloomlab/hashing/families/xxh3-inl.h"
#include "bloomlab/hashing/internal/remix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// The bits that draws first, first + stride, ... below k name in a word.
template <int kStride, class Draws>
HWY_INLINE auto WordMask(const Draws& draws, int first, int k) {
  using V = typename Draws::Value;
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
  using FusedHashes = TypeList<Xxh3>;
  static constexpr uint64_t kPlaneMask = ~uint64_t{0};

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
  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Insert(uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k) {
    offsets.PrefetchAll();
    const V blocks = offsets.All();
    Layout::ForEachWord(draws, k, [&](V word, V mask) HWY_ATTR {
      HWY_ALIGN uint64_t indices[kWidth<V>];
      HWY_ALIGN uint64_t masks[kWidth<V>];
      StoreLanes(blocks + word, indices);
      StoreLanes(mask, masks);
      KeepInMemory(indices);
      KeepInMemory(masks);
      HWY_UNROLL(32)
      for (size_t lane = 0; lane < kWidth<V>; ++lane)
        words[indices[lane]] |= masks[lane];
    });
  }

  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Lookup(const uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k, bool* found) {
    offsets.PrefetchAll();
    const V blocks = offsets.All();
    V missing = Splat<V>(0);
    Layout::ForEachWord(draws, k, [&](V word, V mask) HWY_ATTR {
      HWY_ALIGN uint64_t indices[kWidth<V>];
      StoreLanes(blocks + word, indices);
      KeepInMemory(indices);
      missing = missing | Missing(GatherWords<V>(words, indices), mask);
    });
    StoreFound(missing, found);
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_WORD_LAYOUT_INL_H_
