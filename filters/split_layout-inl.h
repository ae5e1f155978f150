// The base of layouts whose keys set bits in each of a block's eight words, so
// that a key's mask is a vector, or a few on narrower targets. Such a layout
// provides
//
//   static Vec<D> Mask(D d, const Draws& draws, int k, size_t first_word);

#if defined(BLOOMLAB_FILTERS_SPLIT_LAYOUT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_SPLIT_LAYOUT_INL_H_
#undef BLOOMLAB_FILTERS_SPLIT_LAYOUT_INL_H_
#else
#define BLOOMLAB_FILTERS_SPLIT_LAYOUT_INL_H_
#endif

#include <cstring>

#include "bloomlab/filters/probes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Layout, class Word>
struct SplitLayout {
  static constexpr size_t kWords = 8;
  using D = hn::CappedTag<Word, kWords>;
  static constexpr size_t kStep = hn::MaxLanes(D());

  template <class Draws>
  static HWY_INLINE void InsertOne(uint64_t* block, const Draws& draws, int k) {
    auto* words = reinterpret_cast<Word*>(block);
    HWY_UNROLL(8)
    for (size_t w = 0; w < kWords; w += kStep) {
      hn::Store(hn::Load(D(), words + w) | Layout::Mask(D(), draws, k, w), D(),
                words + w);
    }
  }

  template <class Draws>
  static HWY_INLINE bool LookupOne(const uint64_t* block, const Draws& draws,
                                   int k) {
    const auto* words = reinterpret_cast<const Word*>(block);
    auto missing = hn::Zero(D());
    HWY_UNROLL(8)
    for (size_t w = 0; w < kWords; w += kStep) {
      missing |=
          hn::AndNot(hn::Load(D(), words + w), Layout::Mask(D(), draws, k, w));
    }
    return hn::AllTrue(D(), missing == hn::Zero(D()));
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
  // With K, which is 8 or the layout's greatest, as a constant.
  template <Vector V, class Action>
  static HWY_INLINE void ForEachKey(int k, const Action& action) {
    if (Layout::kTraits.max_k <= 8 || k <= 8) {
      HWY_UNROLL(32)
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

#endif  // BLOOMLAB_FILTERS_SPLIT_LAYOUT_INL_H_
