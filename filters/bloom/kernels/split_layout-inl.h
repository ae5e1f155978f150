// The base of layouts whose keys set bits in each of a block's eight words, so
// that a key's mask is a vector, or a few on narrower targets. Such a layout
// provides
//
//   static Vec<D> Bits(const Draws& draws, int plane, size_t first_word);
//
// which gives the bit that one key's plane of draws names in each word.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_SPLIT_LAYOUT_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_SPLIT_LAYOUT_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_SPLIT_LAYOUT_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_SPLIT_LAYOUT_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/probes-inl.h"
#include "bloomlab/hashing/families/aes-inl.h"
#include "bloomlab/hashing/families/xxh3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Layout, class Word>
struct SplitLayout {
  using FusedHashes = TypeList<Aes, Xxh3>;

  static constexpr size_t kWords = 8;
  static constexpr int kLastBit = 8 * sizeof(Word) - 1;
  using D = hn::CappedTag<Word, kWords>;
  static constexpr size_t kStep = hn::MaxLanes(D());

  // Rotations ignore the upper bits of a draw; shifts need them cleared.
  static constexpr uint64_t kPlaneMask =
      BLOOMLAB_HAS_ROTATION ? ~uint64_t{0} : 0x0101010101010101 * kLastBit;

  template <class Draws>
  static HWY_INLINE void InsertOne(uint64_t* block, const Draws& draws, int k) {
    auto* words = reinterpret_cast<Word*>(block);
    HWY_UNROLL(8)
    for (size_t w = 0; w < kWords; w += kStep) {
      auto mask = OneAt(Layout::Bits(draws, 0, w));
      if (HasSecondPlane(k)) mask |= OneAt(Layout::Bits(draws, 1, w));
      hn::StoreU(hn::LoadU(D(), words + w) | mask, D(), words + w);
    }
  }

  template <class Draws>
  static HWY_INLINE bool LookupOne(const uint64_t* block, const Draws& draws,
                                   int k) {
    const auto* words = reinterpret_cast<const Word*>(block);
    if (BLOOMLAB_HAS_ROTATION && !HasSecondPlane(k)) {  // One step shorter.
      return hn::AllTrue(D(), hn::TestBit(hn::LoadU(D(), words),
                                          OneAt(Layout::Bits(draws, 0, 0))));
    }
    auto all_set = hn::Set(D(), ~Word{0});  // In the lowest bits.
    HWY_UNROLL(8)
    for (size_t w = 0; w < kWords; w += kStep) {
      const auto present = hn::LoadU(D(), words + w);
      all_set &= BringDown(present, Layout::Bits(draws, 0, w));
      if (HasSecondPlane(k))
        all_set &= BringDown(present, Layout::Bits(draws, 1, w));
    }

    const hn::RebindToSigned<D> di;
    return hn::AllTrue(
        di, BitCast(di, hn::ShiftLeft<kLastBit>(all_set)) < hn::Zero(di));
  }

  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Insert(uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k) {
    ForEachKey<V>(k, [&](size_t lane, int known_k) HWY_ATTR {
      InsertOne(words + offsets[lane], draws.Key(lane), known_k);
    });
  }

  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Lookup(const uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int k, bool* found) {
    ForEachKey<V>(k, [&](size_t lane, int known_k) HWY_ATTR {
      found[lane] = LookupOne(words + offsets[lane], draws.Key(lane), known_k);
    });
  }

 private:
  static constexpr bool HasSecondPlane(int k) {
    return Layout::kTraits.max_k > 8 && k > 8;
  }

#if BLOOMLAB_HAS_ROTATION
  static HWY_INLINE auto OneAt(hn::Vec<D> bits) {
    return hn::Rol(hn::Set(D(), 1), bits);
  }
  static HWY_INLINE auto BringDown(hn::Vec<D> words, hn::Vec<D> bits) {
    return hn::Ror(words, bits);
  }
#else
  static HWY_INLINE auto OneAt(hn::Vec<D> bits) {
    return hn::Set(D(), 1) << bits;
  }
  static HWY_INLINE auto BringDown(hn::Vec<D> words, hn::Vec<D> bits) {
    return words >> bits;
  }
#endif

  // With K, which is 8 or the layout's greatest, as a constant.
  template <Vector V, class Action>
  static HWY_INLINE void ForEachKey(int k, const Action& action) {
    if (!HasSecondPlane(k)) {
      HWY_UNROLL(16)
      for (size_t lane = 0; lane < kWidth<V>; ++lane) action(lane, kWords);
    } else {
      HWY_UNROLL(4)
      for (size_t lane = 0; lane < kWidth<V>; ++lane)
        action(lane, Layout::kTraits.max_k);
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_SPLIT_LAYOUT_INL_H_
