// Reading a filter's words for a vector of keys, and reporting the answers.

#if defined(BLOOMLAB_FILTERS_PROBES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_PROBES_INL_H_
#undef BLOOMLAB_FILTERS_PROBES_INL_H_
#else
#define BLOOMLAB_FILTERS_PROBES_INL_H_
#endif

#include <cstring>

#include "bloomlab/hashing/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// Makes the compiler reload lanes that were just stored: that takes one load
// each, where extracting them from the vector takes two or three shuffles.
template <class... Arrays>
HWY_INLINE void KeepInMemory(Arrays&... arrays) {
  ([](auto& array) { asm("" : "+m"(array)); }(arrays), ...);
}

// Whether lane i of a vector is being addressed, as a mask for any lane type.
template <class D>
HWY_INLINE auto OnlyLane(D d, size_t i) {
  const V64 chosen =
      hn::VecFromMask(D64(), hn::Iota(D64(), 0) == Splat<V64>(i));
  return hn::MaskFromVec(BitCast(d, chosen));
}

// words[indices[i] >> kShift] in each lane i. Loads blended by lane are twice
// as fast as the gather instruction on AMD, and are spared Intel's mitigations.
template <int kShift = 0>
HWY_INLINE V64 GatherWords(const uint64_t* words, const uint64_t* indices) {
  V64 gathered = Splat<V64>(words[indices[0] >> kShift]);
  HWY_UNROLL(8)
  for (size_t i = 1; i < kLanes; ++i) {
    gathered = hn::IfThenElse(
        OnlyLane(D64(), i), Splat<V64>(words[indices[i] >> kShift]), gathered);
  }
  return gathered;
}

// found[i] = whether lane i of `missing` is 0.
HWY_INLINE void StoreFound(V64 missing, bool* found) {
  const hn::Rebind<uint8_t, D64> d8;
  const V64 ones = hn::IfThenElseZero(missing == Splat<V64>(0), Splat<V64>(1));
  hn::StoreU(hn::TruncateTo(d8, ones), d8, reinterpret_cast<uint8_t*>(found));
}

#undef BLOOMLAB_HAS_LINE_PERMUTE
#if BLOOMLAB_HWY_AT_LEAST(1, 1) && HWY_TARGET <= HWY_AVX3_DL
#define BLOOMLAB_HAS_LINE_PERMUTE 1

// Tests 8 bits in each of 8 cache lines, with one byte permutation a line. Lane
// i is for the line at word offsets[i]: its bytes name bytes of that line in
// their low 6 bits, and those of `bits` a bit of each in their low 3. Returns a
// nonzero byte for each bit that is not set.
HWY_INLINE V64 MissingInLines(const uint64_t* words, const uint64_t* offsets,
                              V64 bytes, V64 bits) {
  const hn::Repartition<uint8_t, D64> d8;
  const auto indices =
      decltype(hn::IndicesFromVec(d8, hn::Zero(d8))){BitCast(d8, bytes).raw};
  const auto pick = [&](size_t i) HWY_ATTR {
    return hn::TableLookupLanes(
        BitCast(d8, hn::Load(D64(), words + offsets[i])), indices);
  };
  auto picked = pick(0);
  HWY_UNROLL(8)
  for (size_t i = 1; i < kLanes; ++i) {
    picked = hn::IfThenElse(OnlyLane(d8, i), pick(i), picked);
  }
  const V64 wanted = hn::TableLookupBytes(
      Splat<V64>(0x8040201008040201), bits & Splat<V64>(0x0707070707070707));
  return hn::AndNot(BitCast(D64(), picked), wanted);
}

#else
#define BLOOMLAB_HAS_LINE_PERMUTE 0
#endif

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_PROBES_INL_H_
