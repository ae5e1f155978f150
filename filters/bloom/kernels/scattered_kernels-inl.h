// The kernels of layouts without blocks, whose bits lie all over the filter:
// which loop serves which scheme and size.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_KERNELS_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_KERNELS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_KERNELS_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/scattered_insert-inl.h"
#include "bloomlab/filters/bloom/kernels/scattered_lookup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Layout>
class ScatteredKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    Run<ScatteredInsert>(
        draws, keys, words,
        [words](size_t /*key*/, uint64_t byte, uint8_t mask)
            HWY_ATTR { reinterpret_cast<uint8_t*>(words)[byte] |= mask; });
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    Run<ScatteredLookup>(draws, keys, words, found);
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    RunBySource<ScatteredInsert, uint64_t, true>(
        draws, keys, words,
        [visitor](size_t key, uint64_t byte, uint8_t mask) HWY_ATTR {
          visitor(key, byte / 8, uint64_t{mask} << byte % 8 * 8);
        });
  }

 private:
  template <size_t kSize>
  using Hashed = RemixSource<kSize>;

  template <template <class, template <size_t> class, class, bool> class Loop,
            class... Rest>
  static HWY_INLINE void Run(const Draws& draws, const Rest&... rest) {
    const DrawRanges& ranges = draws.ranges();
    const uint64_t num_bits =
        Layout::FirstBit(ranges.k - 1, ranges.positions) + ranges.positions;
    if (num_bits <= FitsL2Bits()) {
      RunBySource<Loop, uint32_t, false>(draws, rest...);
    } else if (num_bits <= kNarrowStagingBits) {
      RunBySource<Loop, uint32_t, true>(draws, rest...);
    } else {
      RunBySource<Loop, uint64_t, true>(draws, rest...);
    }
  }

  template <template <class, template <size_t> class, class, bool> class Loop,
            class Staged, bool kPrefetch, class... Rest>
  static HWY_INLINE void RunBySource(const Draws& draws, const Rest&... rest) {
    if (draws.strategy().scheme == Scheme::kRemix) {
      Loop<Layout, Hashed, Staged, kPrefetch>::Run(draws, rest...);
    } else {
      Loop<Layout, StepwiseSource, Staged, kPrefetch>::Run(draws, rest...);
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_KERNELS_INL_H_
