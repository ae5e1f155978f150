// Where the blocks of some keys begin, as the pipeline hands them to a layout.

#if defined(BLOOMLAB_FILTERS_BLOCK_OFFSETS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOCK_OFFSETS_INL_H_
#undef BLOOMLAB_FILTERS_BLOCK_OFFSETS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOCK_OFFSETS_INL_H_
#endif

#include <type_traits>

#include "bloomlab/filters/paired_reads.h"
#include "bloomlab/hashing/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// The offsets, in words, for a V of keys. Word is const unless they insert.
// With kPrefetch, asking for an offset also prefetches the blocks of later
// keys: spread among the probes like this, prefetches never queue up.
template <Lanes V, class Word, class Offset, bool kPrefetch = false>
class BlockOffsets {
 public:
  HWY_INLINE BlockOffsets(Word* words, const Offset* offsets,
                          const Offset* later_offsets = nullptr)
      : words_(words), offsets_(offsets), later_offsets_(later_offsets) {}

  HWY_INLINE uint64_t operator[](size_t i) const {
    Prefetch(i);
    return offsets_[i];
  }

  HWY_INLINE V All() const {
    if constexpr (sizeof(Offset) == sizeof(uint64_t)) {
      return LoadLanes<V>(offsets_.data());
    } else {
      const hn::Rebind<Offset, D64> narrow;
      return BLOOMLAB_BY_PART(
          V, hn::PromoteTo(D64(),
                           hn::LoadU(narrow, offsets_.data() + p * kLanes)));
    }
  }

  // For those who do not ask for each offset.
  HWY_INLINE void PrefetchAll() const {
    HWY_UNROLL(16)
    for (size_t i = 0; i < kWidth<V>; ++i) Prefetch(i);
  }

 private:
  // Lookups of 16 keys write nothing in between, and are short of registers.
  static constexpr bool kUpFront = kWidth<V> < 16 || !std::is_const_v<Word>;

  HWY_INLINE void Prefetch(size_t i) const {
    if (kPrefetch && i % 2 == 0) {
      hwy::Prefetch(words_ + later_offsets_[i]);
      hwy::Prefetch(words_ + later_offsets_[i + 1]);
    }
  }

  Word* words_;
  PairedReads<Offset, kWidth<V>, kUpFront> offsets_;
  PairedReads<Offset, kWidth<V>> later_offsets_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOCK_OFFSETS_INL_H_
