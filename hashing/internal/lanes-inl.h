// Arithmetic on 64-bit lanes. Everything here takes a plain uint64_t, a vector
// or a bundle of vectors, so that one formula serves batches, their tails and
// single keys.

#if defined(BLOOMLAB_HASHING_INTERNAL_LANES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_LANES_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_LANES_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_LANES_INL_H_
#endif

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "bloomlab/hashing/internal/simd.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using D64 = hn::CappedTag<uint64_t, 8>;
using D128 = hn::CappedTag<uint64_t, 2>;
using V64 = hn::Vec<D64>;
using M64 = hn::Mask<D64>;
inline constexpr size_t kLanes = hn::MaxLanes(D64());

// Vectors that take each step of a formula together. A hash is a long chain of
// dependent steps, and two chains interleaved hide each other's latency.
struct Bundle {
  V64 parts[2];
};

template <class V>
concept OneLane = std::same_as<V, uint64_t>;
template <class V>
concept Vector = std::same_as<V, V64> || std::same_as<V, Bundle>;
template <class V>
concept Lanes = OneLane<V> || Vector<V>;

template <Lanes V>
inline constexpr size_t kWidth = sizeof(V) / sizeof(uint64_t);
template <Vector V>
inline constexpr size_t kParts = kWidth<V> / kLanes;

HWY_INLINE V64 Part(V64 v, size_t /*p*/) { return v; }
HWY_INLINE V64 Part(const Bundle& v, size_t p) { return v.parts[p]; }

// The V whose part p is part(p).
template <Vector V, class Function>
HWY_INLINE V FromParts(const Function& part) {
  if constexpr (kParts<V> == 1) {
    return part(0);
  } else {
    return {{part(0), part(1)}};
  }
}

// The body of a function that returns a V: `expression`, for each part p.
#undef BLOOMLAB_BY_PART
#define BLOOMLAB_BY_PART(V, expression)                \
  FromParts<V>([&]([[maybe_unused]] size_t p) HWY_ATTR \
               __attribute__((always_inline)) { return expression; })

#define BLOOMLAB_BUNDLE_OPERATOR(op)                                \
  HWY_INLINE Bundle operator op(const Bundle& a, const Bundle& b) { \
    return BLOOMLAB_BY_PART(Bundle, a.parts[p] op b.parts[p]);      \
  }
BLOOMLAB_BUNDLE_OPERATOR(+)
BLOOMLAB_BUNDLE_OPERATOR(-)
BLOOMLAB_BUNDLE_OPERATOR(*)
BLOOMLAB_BUNDLE_OPERATOR(&)
BLOOMLAB_BUNDLE_OPERATOR(|)
BLOOMLAB_BUNDLE_OPERATOR(^)
BLOOMLAB_BUNDLE_OPERATOR(<<)
#undef BLOOMLAB_BUNDLE_OPERATOR

template <Lanes V>
HWY_INLINE V Splat(uint64_t value) {
  if constexpr (OneLane<V>) {
    return value;
  } else {
    return BLOOMLAB_BY_PART(V, hn::Set(D64(), value));
  }
}

template <Lanes V>
HWY_INLINE V LoadLanes(const uint64_t* from) {
  if constexpr (OneLane<V>) {
    return *from;
  } else {
    return BLOOMLAB_BY_PART(V, hn::LoadU(D64(), from + p * kLanes));
  }
}

template <Vector V>
HWY_INLINE void StoreLanes(V v, uint64_t* to) {
  HWY_UNROLL(2)
  for (size_t p = 0; p < kParts<V>; ++p)
    hn::StoreU(Part(v, p), D64(), to + p * kLanes);
}

// The same for values that are stored in 32 bits or in 64.
template <Vector V, class Stored>
HWY_INLINE V LoadAs(const Stored* from) {
  if constexpr (std::same_as<Stored, uint64_t>) {
    return LoadLanes<V>(from);
  } else {
    const hn::Rebind<Stored, D64> narrow;
    return BLOOMLAB_BY_PART(
        V, hn::PromoteTo(D64(), hn::LoadU(narrow, from + p * kLanes)));
  }
}

template <class Stored>
HWY_INLINE void StoreAs(V64 v, Stored* to) {
  if constexpr (std::same_as<Stored, uint64_t>) {
    StoreLanes(v, to);
  } else {
    const hn::Rebind<Stored, D64> narrow;
    hn::StoreU(hn::TruncateTo(narrow, v), narrow, to);
  }
}

template <int kBits, Lanes V>
HWY_INLINE V Shr(V v) {
  if constexpr (OneLane<V>) {
    return v >> kBits;
  } else {
    return BLOOMLAB_BY_PART(V, hn::ShiftRight<kBits>(Part(v, p)));
  }
}

template <Lanes V>
HWY_INLINE V Shl(V v, int bits) {
  if constexpr (OneLane<V>) {
    return v << bits;
  } else {
    return BLOOMLAB_BY_PART(V, hn::ShiftLeftSame(Part(v, p), bits));
  }
}

template <int kBits, Lanes V>
HWY_INLINE V Rotl(V v) {
  if constexpr (OneLane<V>) {
    return std::rotl(v, kBits);
#if HWY_TARGET > HWY_AVX3 && HWY_TARGET != HWY_SCALAR
  } else if constexpr (kBits == 32) {
    const hn::RepartitionToNarrow<D64> d32;
    return BLOOMLAB_BY_PART(
        V, BitCast(D64(), hn::Shuffle2301(BitCast(d32, Part(v, p)))));
#endif
  } else {
    return BLOOMLAB_BY_PART(V, hn::RotateRight<64 - kBits>(Part(v, p)));
  }
}

// 1 << (bit % 64)
template <Lanes V>
HWY_INLINE V OneHot(V bit) {
#if BLOOMLAB_HAS_ROTATION
  if constexpr (Vector<V>) {
    return BLOOMLAB_BY_PART(V, hn::Rol(Splat<V64>(1), Part(bit, p)));
  }
#endif
  return Splat<V>(1) << (bit & Splat<V>(63));
}

// The whole product of the low 32 bits of each.
template <Lanes V>
HWY_INLINE V MulLowHalves(V a, V b) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (Vector<V>) {
    const hn::RepartitionToNarrow<D64> d32;
    return BLOOMLAB_BY_PART(
        V, hn::MulEven(BitCast(d32, Part(a, p)), BitCast(d32, Part(b, p))));
  }
#endif
  const V low = Splat<V>(0xffffffff);
  return (a & low) * (b & low);
}

// v * factor, which takes half the steps of `*` where that is emulated.
template <Lanes V>
HWY_INLINE V MulNarrow(V v, uint32_t factor) {
#if HWY_TARGET > HWY_AVX3 && HWY_TARGET != HWY_SCALAR
  if constexpr (Vector<V>) {
    const hn::RepartitionToNarrow<D64> d32;
    const auto upper = BitCast(d32, Splat<V64>(uint64_t{factor} << 32));
    return MulLowHalves(v, Splat<V>(factor)) +
           BLOOMLAB_BY_PART(V,
                            BitCast(D64(), BitCast(d32, Part(v, p)) * upper));
  }
#endif
  return v * Splat<V>(factor);
}

// to[i] = the upper half of lane i, ANDed with `mask`.
template <Vector V>
HWY_INLINE void StoreUpperHalves(V v, uint32_t mask, uint32_t* to) {
  if constexpr (kParts<V> == 1) {
    StoreAs(Shr<32>(v) & Splat<V>(mask), to);
  } else {
#if HWY_TARGET == HWY_SCALAR
    StoreUpperHalves(Part(v, 0), mask, to);
    StoreUpperHalves(Part(v, 1), mask, to + 1);
#else
    const hn::RepartitionToNarrow<D64> d32;
    hn::StoreU(
        hn::ConcatOdd(d32, BitCast(d32, Part(v, 1)), BitCast(d32, Part(v, 0))) &
            hn::Set(d32, mask),
        d32, to);
#endif
  }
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

// The two halves of a * b, XORed.
template <Lanes V>
HWY_INLINE V MulFold(V a, V b) {
  const Product<V> product = MulWide(a, b);
  return product.low ^ product.high;
}

// x mod m, for x < 2m and m <= 2^62.
template <Lanes V>
HWY_INLINE V WrapOnce(V x, uint64_t m) {
  const V less = x - Splat<V>(m);
  if constexpr (OneLane<V>) {
    return x < m ? x : less;
  } else if constexpr (HWY_TARGET <= HWY_AVX3) {
    return BLOOMLAB_BY_PART(V, hn::Min(Part(x, p), Part(less, p)));
  } else {
    return less + (Splat<V>(m) & (Splat<V>(0) - Shr<63>(less)));
  }
}

// The address need not be valid, so this can reach into the caller's next
// batch.
HWY_INLINE void PrefetchPast(const void* address, uintptr_t bytes) {
  hwy::Prefetch(reinterpret_cast<const char*>(
      reinterpret_cast<uintptr_t>(address) + bytes));
}

// to[i] = function(from[i]), in vectors where the function takes them.
template <class Function>
HWY_INLINE void MapLanes(const uint64_t* from, size_t count, uint64_t* to,
                         const Function& function) {
  size_t i = 0;
  if constexpr (std::invocable<const Function&, V64>) {
    for (; i + kWidth<Bundle> <= count; i += kWidth<Bundle>) {
      StoreLanes(function(LoadLanes<Bundle>(from + i)), to + i);
    }
    for (; i + kLanes <= count; i += kLanes) {
      StoreLanes(function(LoadLanes<V64>(from + i)), to + i);
    }
  }
  for (; i < count; ++i) to[i] = function(from[i]);
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_LANES_INL_H_
