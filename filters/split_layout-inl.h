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

  template <class Tile>
  static HWY_INLINE void InsertVector(uint64_t* words, const Tile& tile,
                                      size_t i, int k) {
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < kLanes; ++lane) {
      InsertOne(words + tile.offsets.values[i + lane],
                tile.template Draws<uint64_t>(i + lane), k);
    }
  }

  template <class Tile>
  static HWY_INLINE void LookupVector(const uint64_t* words, const Tile& tile,
                                      size_t i, int k, bool* found) {
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < kLanes; ++lane) {
      found[lane] = LookupOne(words + tile.offsets.values[i + lane],
                              tile.template Draws<uint64_t>(i + lane), k);
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_SPLIT_LAYOUT_INL_H_
