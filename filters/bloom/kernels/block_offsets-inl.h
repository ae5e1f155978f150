// Where the blocks of some keys begin, as the pipeline hands them to a layout.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCK_OFFSETS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCK_OFFSETS_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCK_OFFSETS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCK_OFFSETS_INL_H_
#endif

#include <type_traits>

#include "bloomlab/filters/bloom/kernels/paired_reads.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/internal/remix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// How a key's block is staged between its draw and its probe. kNarrow promises
// no more than kNarrowRange blocks. AVX-512 kernels are limited by loads, so
// they stage finished offsets in 32 bits. Narrower ones are limited by vector
// arithmetic, so they leave the last steps to scalar code.
template <uint32_t kBlockWords, bool kNarrow>
struct BlockStaging {
  static constexpr bool kFinished = kNarrow && kLanes == 8;
  using Staged = std::conditional_t<kFinished, uint32_t, uint64_t>;

  template <Vector V>
  static HWY_INLINE void Store(Remix<V> draws, uint64_t blocks, Staged* to) {
    if constexpr (kFinished) {
      // In a range of words, rounded down to the block.
      StoreUpperHalves(ScaleIntoUpperHalf(draws.hash, blocks * kBlockWords),
                       0 - kBlockWords, to);
    } else if constexpr (kNarrow) {
      StoreLanes(ScaleIntoUpperHalf(draws.hash, blocks), to);
    } else {
      StoreLanes(draws.Block(blocks), to);
    }
  }

  template <Lanes V>
  static HWY_INLINE V Offset(V staged) {
    if constexpr (kFinished) return staged;
    return Shl(kNarrow ? Shr<32>(staged) : staged,
               std::countr_zero(kBlockWords));
  }
};

// The offsets, in words, for a V of keys. Word is const unless they insert.
// With kPrefetch, asking for an offset also prefetches the blocks of later
// keys: spread among the probes like this, prefetches never queue up.
template <Lanes V, class Word, class Staging, bool kPrefetch = false>
class BlockOffsets {
 public:
  using Staged = typename Staging::Staged;

  HWY_INLINE BlockOffsets(Word* words, const Staged* blocks,
                          const Staged* later_blocks = nullptr)
      : words_(words), blocks_(blocks), later_blocks_(later_blocks) {}

  HWY_INLINE uint64_t operator[](size_t i) const {
    Prefetch(i);
    return Staging::Offset(blocks_[i]);
  }

  HWY_INLINE V All() const {
    return Staging::Offset(LoadAs<V>(blocks_.data()));
  }

  // For a layout that reads All() rather than each offset.
  HWY_INLINE void PrefetchAll() const {
    HWY_UNROLL(16)
    for (size_t i = 0; i < kWidth<V>; ++i) Prefetch(i);
  }

 private:
  HWY_INLINE void Prefetch(size_t i) const {
    if (kPrefetch && i % 2 == 0) {
      hwy::Prefetch(words_ + Staging::Offset(later_blocks_[i]));
      hwy::Prefetch(words_ + Staging::Offset(later_blocks_[i + 1]));
    }
  }

  Word* words_;
  PairedReads<Staged, kWidth<V>, /*kUpFront=*/!std::is_const_v<Word>> blocks_;
  PairedReads<Staged, kWidth<V>> later_blocks_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCK_OFFSETS_INL_H_
