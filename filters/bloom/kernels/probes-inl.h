// Reading a filter's words for a vector of keys, and reporting the answers.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_PROBES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_PROBES_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_PROBES_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_PROBES_INL_H_
#endif

#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/key_batch.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// Makes the compiler reload lanes that were just stored: that takes one load
// each, where extracting them from the vector takes two or three shuffles.
template <class Array>
HWY_INLINE void KeepInMemory(Array& array) {
  asm("" : "+m"(array));
}

// The CPU's own prefetcher loses the stream of keys among the filter's misses.
// `index` may lie past the batch.
HWY_INLINE void PrefetchKey(KeyBatch keys, size_t index) {
  PrefetchPast(keys.data(), index * sizeof(uint64_t));
}

// The bytes of a plane from `first` on, one in each lane.
template <class D>
HWY_INLINE hn::Vec<D> WidenBytes(D d, const uint64_t& plane, size_t first = 0) {
  const auto bytes =
      hn::LoadU(hn::Rebind<uint8_t, D>(),
                reinterpret_cast<const uint8_t*>(&plane) + first);
  if constexpr (sizeof(hn::TFromD<D>) == 4 || BLOOMLAB_HWY_AT_LEAST(1, 1)) {
    return hn::PromoteTo(d, bytes);
  } else {
    return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<uint32_t, D>(), bytes));
  }
}

// A vector in which kCount lanes, from `first` on, are right: lane i % kLanes
// is that of splat(i).
template <size_t kCount, class SplatOf>
HWY_INLINE V64 BlendLanes(size_t first, const SplatOf& splat) {
  if constexpr (kCount == 1) {
    return splat(first);
  } else {
    const V64 lower = BlendLanes<kCount / 2>(first, splat);
    const V64 upper = BlendLanes<kCount / 2>(first + kCount / 2, splat);
    if constexpr (kCount == 2) return hn::OddEven(upper, lower);
    if constexpr (kCount == 4) return hn::OddEvenBlocks(upper, lower);
    return hn::IfThenElse(hn::FirstN(D64(), 4), lower, upper);
  }
}

// words[indices[i] >> kShift] in each lane i. Blended loads are faster than the
// gather instruction on AMD, and avoid Intel's Downfall mitigation.
template <Vector V, int kShift = 0, class Indices>
HWY_INLINE V GatherWords(const uint64_t* words, const Indices& indices) {
  const auto splat = [&](size_t i) HWY_ATTR {
    return Splat<V64>(words[indices[i] >> kShift]);
  };
  return BLOOMLAB_BY_PART(V, BlendLanes<kLanes>(p * kLanes, splat));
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
  HWY_UNROLL(2)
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

#if BLOOMLAB_HAS_BYTE_PERMUTE

// Tests 8 bits in each key's cache line, with one byte permutation for two
// lines. Lane i is for the line at word offsets[i] & kOffsetMask: the bytes of
// `bytes`, below 64, name bytes of that line, and those of `bits` a bit of each
// in their low 3. Returns a nonzero byte for each bit that is not set.
template <uint64_t kOffsetMask = ~uint64_t{0}, class Offsets, Vector V>
HWY_INLINE V MissingInLines(const uint64_t* words, const Offsets& offsets,
                            V bytes, V bits) {
  // Or the compiler would spill the lines, to reuse them in a second call.
  asm volatile("" : "+r"(words));
  const hn::Repartition<uint8_t, D64> d8;
  // Made directly, since IndicesFromVec would want the upper bits cleared.
  using Indices = decltype(hn::IndicesFromVec(d8, hn::Zero(d8)));
  const auto line = [&](size_t i) HWY_ATTR {
    return BitCast(d8, hn::LoadU(D64(), words + (offsets[i] & kOffsetMask)));
  };
  // Two lanes at a time, the bytes take the place of their indices.
  const auto pick = [&](V64 indices, size_t p, size_t lane) HWY_ATTR {
    const uint64_t two_lanes = uint64_t{0xffff} << 8 * lane;
    const size_t i = p * kLanes + lane;
    return BitCast(
        D64(),
        hn::IfThenElse(
            hn::LoadMaskBits(d8, reinterpret_cast<const uint8_t*>(&two_lanes)),
            hn::TwoTablesLookupLanes(d8, line(i), line(i + 1),
                                     Indices{indices.raw}),
            BitCast(d8, indices)));
  };
  const V64 second_line =
      hn::OddEven(Splat<V64>(0x4040404040404040), Splat<V64>(0));
  V picked = BLOOMLAB_BY_PART(V, Part(bytes, p) | second_line);
  HWY_UNROLL(4)
  for (size_t lane = 0; lane < kLanes; lane += 2)
    picked = BLOOMLAB_BY_PART(V, pick(Part(picked, p), p, lane));
  const auto powers = BitCast(d8, Splat<V64>(0x8040201008040201));
  return Missing(
      picked, BLOOMLAB_BY_PART(
                  V, BitCast(D64(), hn::TableLookupLanes(
                                        powers, Indices{Part(bits, p).raw}))));
}

#endif

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_PROBES_INL_H_
