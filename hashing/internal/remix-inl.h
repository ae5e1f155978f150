// How 64 hashed bits become draws. These formulas define the bits of saved
// filters; docs/hashes-and-layouts.md states them in prose.

#if defined(BLOOMLAB_HASHING_INTERNAL_REMIX_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_REMIX_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_REMIX_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_REMIX_INL_H_
#endif

#include <array>

#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

inline constexpr uint64_t kNarrowRange = uint64_t{1} << 26;

// Scale() for a narrow range, in the upper half.
template <Lanes V>
HWY_INLINE V ScaleIntoUpperHalf(V hash, uint64_t range) {
  return MulLowHalves(Shr<32>(hash), Splat<V>(range));
}

// Scales a hash to [0, range) by its top bits (Lemire's reduction). The top 32
// alone take one multiplication, as in Parquet, and serve up to 2^26, where
// values differ in weight by 1 in 64 and F by under 1%. At M = 2.46e9 they
// would raise F from 0.314% to 0.405%, so larger ranges take all 64.
template <Lanes V>
HWY_INLINE V Scale(V hash, uint64_t range) {
  const V factor = Splat<V>(range);
  if constexpr (OneLane<V>) {
    const uint64_t used = ~uint64_t{0} << (range <= kNarrowRange ? 32 : 0);
    return MulWide(factor, hash & used).high;
  } else if (HWY_LIKELY(range <= kNarrowRange)) {
    return Shr<32>(ScaleIntoUpperHalf(hash, range));
  } else if (range < uint64_t{1} << 32) {  // As below, in half the steps.
    return Shr<32>(MulLowHalves(Shr<32>(hash), factor) +
                   Shr<32>(MulLowHalves(hash, factor)));
  } else {
    return MulWide(hash, factor).high;
  }
}

// 1, then arbitrary odd numbers. Powers of one multiplier would be cheaper to
// state, but a key whose hash is that multiple of another's would share all but
// one of its bits.
inline constexpr auto kStretch = [] {
  std::array<uint64_t, 128> multipliers = {1};
  for (size_t i = 1; i < multipliers.size(); ++i) {
    multipliers[i] = DeriveSeed(0, i) | 1;
  }
  return multipliers;
}();

// A layout with blocks reads its draws in planes: plane g has the low bytes of
// draws 8g to 8g + 7, and its high plane their second bytes. Bits beyond the
// range, and draws beyond K, are arbitrary.
inline constexpr int kDrawsPerPlane = 8;

// Most filters need no other plane than the first, so its multiplier is narrow,
// which AVX2 applies in half the steps.
inline constexpr uint32_t kFirstPlaneFactor = 0x915f77f5;

// The draws of the `remix` scheme, for one key or a vector of them.
template <Lanes V>
struct Remix {
  using Value = V;
  static constexpr bool kHasHash = true;

  V hash;

  HWY_INLINE V Hash() const { return hash; }
  HWY_INLINE V Draw(int i, uint64_t range) const {
    return DrawBy(kStretch[i], range);
  }
  HWY_INLINE V DrawBy(uint64_t factor, uint64_t range) const {
    return Scale(hash * Splat<V>(factor), range);
  }
  HWY_INLINE V Block(uint64_t blocks) const { return Scale(hash, blocks); }
  HWY_INLINE V Plane(int g) const { return Bytes(2 * g + 1); }
  HWY_INLINE V HighPlane(int g) const { return Bytes(2 * g + 2); }

  // One key's hash, on its way to a mask.
  HWY_INLINE auto InFirstLane() const { return hn::Set(D128(), hash); }
  template <class D32>
  HWY_INLINE hn::Vec<D32> LowHalfInEachLane(D32 d) const {
    return hn::Set(d, static_cast<uint32_t>(hash));
  }

 private:
  // All but the first are folded: otherwise the low bytes of every plane would
  // come from the same byte of the hash.
  HWY_INLINE V Bytes(int i) const {
    if (i == 1) return MulNarrow(hash, kFirstPlaneFactor);
    const V product = hash * Splat<V>(kStretch[i]);
    return product ^ Shr<32>(product);
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_REMIX_INL_H_
