// One cache line with all K bits anywhere in it: of the layouts that read one
// line, the lowest F.
//
//   | ..1..... | ........ | 1....1.. |  ...  | ...1.... |
//
// Draws: the line, then K from 512.
// F = the mean of E(512, i, K) over a line's load i.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK512_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK512_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK512_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK512_INL_H_
#endif

#include <algorithm>

#include "bloomlab/filters/bloom/kernels/word_layout-inl.h"
#include "bloomlab/filters/layout.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Block512 : WordLayout<Block512> {
  static constexpr LayoutTraits kTraits = {
      .name = "block512",
      .summary = "K bits anywhere in one cache line",
      .block_bits = 512,
      .max_k = 64};

  template <class Draws, class Visit>
  static HWY_INLINE void ForEachWord(const Draws& draws, int k,
                                     const Visit& visit) {
    ForEachDraw(draws, k, [&](auto word, auto bit) HWY_ATTR {
      visit(word, OneHot(bit));
    });
  }

#if BLOOMLAB_HAS_BYTE_PERMUTE
  // Builds each key's mask in a register, for one write in place of K.
  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Insert(uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k) {
    HWY_ALIGN uint64_t bits[kTraits.max_k][kWidth<V>];
    auto* next = bits;
    ForEachDraw(draws, k, [&](V word, V bit) HWY_ATTR {
      StoreLanes(Shl(word, 6) | (bit & Splat<V>(63)), *next++);
    });
    KeepInMemory(bits);
    const V64 word_starts = Shl(hn::Iota(D64(), 0), 6);
    HWY_UNROLL(1)
    for (size_t first = 0; first < kWidth<V>; first += kLanes) {
      V64 masks[kLanes] = {};
      for (int j = 0; j < k; ++j) {
        // On x86 a shift by 64 or more gives 0, as needed in the other words.
        HWY_UNROLL(8)
        for (size_t i = 0; i < kLanes; ++i) {
          masks[i] |= Splat<V64>(1)
                      << (Splat<V64>(bits[j][first + i]) - word_starts);
        }
      }
      HWY_UNROLL(8)
      for (size_t i = 0; i < kLanes; ++i) {
        uint64_t* line = words + offsets[first + i];
        StoreLanes(LoadLanes<V64>(line) | masks[i], line);
      }
    }
  }

  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Lookup(const uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k, bool* found) {
    V missing = Splat<V>(0);
    for (int g = 0; g * kDrawsPerPlane < k; ++g) {
      const V used = Splat<V>(~uint64_t{0} >> (64 - 8 * InPlane(g, k)));
      missing =
          missing | (used & MissingInLines(words, offsets, Above<3>(draws, g),
                                           draws.Plane(g)));
    }
    StoreFound(missing, found);
  }
#elif BLOOMLAB_HAS_WORD_PERMUTE
  // Eight draws at a time, each picking a 32-bit word from the line.
  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Lookup(const uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k, bool* found) {
    const hn::FixedTag<uint32_t, 8> d;
    const hn::RebindToSigned<decltype(d)> di;
    for (int g = 0; g == 0 || g * kDrawsPerPlane < k; ++g) {
      HWY_ALIGN uint64_t which[kWidth<V>];
      HWY_ALIGN uint64_t to_sign[kWidth<V>];
      StoreLanes(Above<5>(draws, g), which);
      StoreLanes(Missing(draws.Plane(g), Splat<V>(kEachByte * 31)), to_sign);
      KeepInMemory(which);
      KeepInMemory(to_sign);
      const auto unused =
          hn::VecFromMask(d, hn::Not(hn::FirstN(d, InPlane(g, k))));
      HWY_UNROLL(16)
      for (size_t i = 0; i < kWidth<V>; ++i) {
        const auto* line =
            reinterpret_cast<const uint32_t*>(words + offsets[i]);
        const auto picked = hn::TwoTablesLookupLanes(
            d, hn::LoadU(d, line), hn::LoadU(d, line + 8),
            hn::IndicesFromVec(d, WidenBytes(d, which[i])));
        const bool all_set =
            hn::AllTrue(di, BitCast(di, picked << WidenBytes(d, to_sign[i]) |
                                            unused) < hn::Zero(di));
        found[i] = all_set & (g == 0 || found[i]);
      }
    }
  }
#endif

 private:
  static constexpr uint64_t kEachByte = 0x0101010101010101;

  // Calls visit(word, bit) for each draw; only the low 6 bits of `bit` count.
  template <class Draws, class Visit>
  static HWY_INLINE void ForEachDraw(const Draws& draws, int k,
                                     const Visit& visit) {
    using V = typename Draws::Value;
    for (int g = 0; g * kDrawsPerPlane < k; ++g) {
      V words = Above<6>(draws, g);
      V bits = draws.Plane(g);
      for (int j = 0; j < InPlane(g, k); ++j) {
        visit(words & Splat<V>(7), bits);
        words = Shr<8>(words);
        bits = Shr<8>(bits);
      }
    }
  }

  static int InPlane(int g, int k) {
    return std::min(kDrawsPerPlane, k - g * kDrawsPerPlane);
  }

  // The 9-bit draws of a plane, less their low kBits bits, a byte each.
  template <int kBits, class Draws>
  static HWY_INLINE auto Above(const Draws& draws, int g) {
    using V = typename Draws::Value;

    return (Shr<kBits>(draws.Plane(g)) &
            Splat<V>(kEachByte * (0xff >> kBits))) |
           Shl(draws.HighPlane(g) & Splat<V>(kEachByte), 8 - kBits);
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_BLOCK512_INL_H_
