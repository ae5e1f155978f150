// Arithmetic on 64-bit lanes. Everything here takes a vector, V64, or a plain
// uint64_t, so that one formula serves batches, their tails and single keys.

#if defined(BLOOMLAB_HASHING_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_LANES_INL_H_
#undef BLOOMLAB_HASHING_LANES_INL_H_
#else
#define BLOOMLAB_HASHING_LANES_INL_H_
#endif

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "bloomlab/hashing/simd.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using D64 = hn::CappedTag<uint64_t, 8>;
using V64 = hn::Vec<D64>;
using M64 = hn::Mask<D64>;
inline constexpr size_t kLanes = hn::MaxLanes(D64());

template <class V>
concept OneLane = std::same_as<V, uint64_t>;
template <class V>
concept Lanes = OneLane<V> || std::same_as<V, V64>;

template <Lanes V>
HWY_INLINE V Splat(uint64_t value) {
  if constexpr (OneLane<V>) {
    return value;
  } else {
    return hn::Set(D64(), value);
  }
}

template <Lanes V = V64>
HWY_INLINE V LoadLanes(const uint64_t* from) {
  if constexpr (OneLane<V>) {
    return *from;
  } else {
    return hn::LoadU(D64(), from);
  }
}

HWY_INLINE void StoreLanes(V64 v, uint64_t* to) { hn::StoreU(v, D64(), to); }

template <int kBits, Lanes V>
HWY_INLINE V Shr(V v) {
  if constexpr (OneLane<V>) {
    return v >> kBits;
  } else {
    return hn::ShiftRight<kBits>(v);
  }
}

template <Lanes V>
HWY_INLINE V Shl(V v, int bits) {
  if constexpr (OneLane<V>) {
    return v << bits;
  } else {
    return hn::ShiftLeftSame(v, bits);
  }
}

template <int kBits, Lanes V>
HWY_INLINE V Rotl(V v) {
  if constexpr (OneLane<V>) {
    return std::rotl(v, kBits);
#if HWY_TARGET > HWY_AVX3 && HWY_TARGET != HWY_SCALAR
  } else if constexpr (kBits == 32) {
    return BitCast(D64(),
                   hn::Shuffle2301(BitCast(hn::RepartitionToNarrow<D64>(), v)));
#endif
  } else {
    return hn::RotateRight<64 - kBits>(v);
  }
}

// 1 << (bit % 64)
template <Lanes V>
HWY_INLINE V OneHot(V bit) {
#if BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3
  if constexpr (!OneLane<V>) return hn::Rol(Splat<V>(1), bit);
#endif
  return Splat<V>(1) << (bit & Splat<V>(63));
}

// The whole product of the low 32 bits of each.
template <Lanes V>
HWY_INLINE V MulLowHalves(V a, V b) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (!OneLane<V>) {
    const hn::RepartitionToNarrow<D64> d32;
    return hn::MulEven(BitCast(d32, a), BitCast(d32, b));
  }
#endif
  const V low = Splat<V>(0xffffffff);
  return (a & low) * (b & low);
}

template <Lanes V>
struct Product {
  V low;
  V high;
};

// All 128 bits of a * b.
template <Lanes V>
HWY_INLINE Product<V> MulWide(V a, V b) {
  if constexpr (OneLane<V>) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return {static_cast<V>(product), static_cast<V>(product >> 64)};
  } else {
    const V a_high = Shr<32>(a);
    const V b_high = Shr<32>(b);
    const V middle = MulLowHalves(a_high, b) + Shr<32>(MulLowHalves(a, b));
    const V carry = MulLowHalves(a, b_high) + (middle & Splat<V>(0xffffffff));
    return {a * b,
            MulLowHalves(a_high, b_high) + Shr<32>(middle) + Shr<32>(carry)};
  }
}

// x mod m, for x < 2m and m <= 2^62.
template <Lanes V>
HWY_INLINE V WrapOnce(V x, uint64_t m) {
  if constexpr (OneLane<V>) {
    return x < m ? x : x - m;
  } else if constexpr (HWY_TARGET <= HWY_AVX3) {
    return hn::Min(x, x - Splat<V>(m));
  } else {
    const hn::RebindToSigned<D64> d;
    const auto less = BitCast(d, x - Splat<V>(m));
    return BitCast(D64(), hn::IfNegativeThenElse(less, BitCast(d, x), less));
  }
}

// to[i] = function(from[i]), a vector at a time where the function takes one.
template <class Function>
HWY_INLINE void MapLanes(const uint64_t* from, size_t count, uint64_t* to,
                         const Function& function) {
  size_t i = 0;
  if constexpr (std::invocable<const Function&, V64>) {
    for (; i + kLanes <= count; i += kLanes) {
      StoreLanes(function(LoadLanes(from + i)), to + i);
    }
  }
  for (; i < count; ++i) to[i] = function(from[i]);
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_LANES_INL_H_
