// Reading a filter's words for a vector of keys, and reporting the answers.

#if defined(BLOOMLAB_FILTERS_PROBES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_PROBES_INL_H_
#undef BLOOMLAB_FILTERS_PROBES_INL_H_
#else
#define BLOOMLAB_FILTERS_PROBES_INL_H_
#endif

#include <algorithm>

#include "bloomlab/hashing/key_batch.h"
#include "bloomlab/hashing/lanes-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// Makes the compiler reload lanes that were just stored: that takes one load
// each, where extracting them from the vector takes two or three shuffles.
template <class Array>
HWY_INLINE void KeepInMemory(Array& array) {
  asm("" : "+m"(array));
}

template <size_t kCount, int kShift = 0>
HWY_INLINE void PrefetchWords(const uint64_t* words, const uint64_t* indices) {
  HWY_UNROLL(32)
  for (size_t i = 0; i < kCount; ++i)
    hwy::Prefetch(words + (indices[i] >> kShift));
}

// Readies kCount integer keys from key `first` on. The CPU's own
// prefetcher loses their stream among the filter's misses, which doubles the
// time of a lookup in L3. Requires kCount keys or more.
template <size_t kCount>
HWY_INLINE void PrefetchKeys(KeyBatch keys, size_t first) {
  if (keys.has_strings()) return;  // Their hash function sees to it.
  const uint64_t* ahead =
      keys.integers().data() + std::min(first, keys.size() - kCount);
  HWY_UNROLL(4)
  for (size_t i = 0; i < kCount; i += 8) hwy::Prefetch(ahead + i);
}

// Where the blocks of some keys begin, in words. With kPrefetch, reading one
// also prefetches the block of a later key: spread among the probes like this,
// prefetches never queue up and stall the loop.
template <bool kPrefetch>
struct BlockOffsets {
  const uint64_t* offsets;
  const uint64_t* later_offsets = nullptr;
  const uint64_t* words = nullptr;

  HWY_INLINE uint64_t operator[](size_t i) const {
    if constexpr (kPrefetch) hwy::Prefetch(words + later_offsets[i]);
    return offsets[i];
  }

  template <Vector V>
  HWY_INLINE V All() const {
    if constexpr (kPrefetch) PrefetchWords<kWidth<V>>(words, later_offsets);
    return LoadLanes<V>(offsets);
  }
};

// The V whose lane i is lane i of load(i, p), where p is the part that it is
// in.
template <Vector V, class D, class Load>
HWY_INLINE V BlendLanes(D d, const Load& load) {
  const auto at = [&](size_t lane, size_t p)
                      HWY_ATTR { return load(p * kLanes + lane, p); };
  V blended = BLOOMLAB_BY_PART(V, BitCast(D64(), at(kLanes - 1, p)));
  HWY_UNROLL(8)
  for (size_t below = kLanes - 1; below > 0; --below) {
    const auto chosen = hn::FirstN(d, below * hn::Lanes(d) / kLanes);
    blended = BLOOMLAB_BY_PART(
        V, BitCast(D64(), hn::IfThenElse(chosen, at(below - 1, p),
                                         BitCast(d, Part(blended, p)))));
  }
  return blended;
}

// words[indices[i] >> kShift] in each lane i. Blended loads are faster than the
// gather instruction on AMD, and are spared Intel's mitigations.
template <Vector V, int kShift = 0>
HWY_INLINE V GatherWords(const uint64_t* words, const uint64_t* indices) {
  return BlendLanes<V>(D64(), [=](size_t i, size_t /*p*/) HWY_ATTR {
    return Splat<V64>(words[indices[i] >> kShift]);
  });
}

// The bits of `wanted` that `present` lacks.
template <Vector V>
HWY_INLINE V Missing(V present, V wanted) {
  return BLOOMLAB_BY_PART(V, hn::AndNot(Part(present, p), Part(wanted, p)));
}

// found[i] = whether lane i of `missing` is 0.
template <Vector V>
HWY_INLINE void StoreFound(V missing, bool* found) {
  const hn::Rebind<uint8_t, D64> d8;
  HWY_UNROLL(4)
  for (size_t p = 0; p < kParts<V>; ++p) {
    const M64 none = Part(missing, p) == Splat<V64>(0);
#if BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3
    const auto ones =
        hn::IfThenElseZero(hn::DemoteMaskTo(d8, D64(), none), hn::Set(d8, 1));
#else
    const auto ones =
        hn::TruncateTo(d8, hn::IfThenElseZero(none, Splat<V64>(1)));
#endif
    hn::StoreU(ones, d8, reinterpret_cast<uint8_t*>(found) + p * kLanes);
  }
}

#undef BLOOMLAB_HAS_LINE_PERMUTE
#if BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3_DL
#define BLOOMLAB_HAS_LINE_PERMUTE 1

// Tests 8 bits in each key's cache line, with one byte permutation a line. Lane
// i is for the line at word offsets[i] & kOffsetMask: the bytes of `bytes` name
// bytes of that line in their low 6 bits, and those of `bits` a bit of each in
// their low 3. Returns a nonzero byte for each bit that is not set.
template <uint64_t kOffsetMask = ~uint64_t{0}, class Offsets, Vector V>
HWY_INLINE V MissingInLines(const uint64_t* words, Offsets offsets, V bytes,
                            V bits) {
  // Or the compiler would spill the lines, to spare a second call their loads.
  asm volatile("" : "+r"(offsets.offsets));
  const hn::Repartition<uint8_t, D64> d8;
  // Made directly, since IndicesFromVec would want the upper 2 bits cleared.
  using Indices = decltype(hn::IndicesFromVec(d8, hn::Zero(d8)));
  const V picked = BlendLanes<V>(d8, [&](size_t i, size_t p) HWY_ATTR {
    return hn::TableLookupLanes(
        BitCast(d8, hn::Load(D64(), words + (offsets[i] & kOffsetMask))),
        Indices{Part(bytes, p).raw});
  });
  const V64 powers = Splat<V64>(0x8040201008040201);
  bits = bits & Splat<V>(0x0707070707070707);
  return Missing(
      picked, BLOOMLAB_BY_PART(V, hn::TableLookupBytes(powers, Part(bits, p))));
}

#else
#define BLOOMLAB_HAS_LINE_PERMUTE 0
#endif

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_PROBES_INL_H_
