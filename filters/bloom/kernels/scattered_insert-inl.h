// How layouts without blocks insert: round by round over a tile, draw j of
// every key and then draw j + 1. One loop draws a round, prefetches the round
// before it, and writes the one before that.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_INSERT_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_INSERT_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_INSERT_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_INSERT_INL_H_
#endif

#include <algorithm>
#include <utility>

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/paired_reads.h"
#include "bloomlab/filters/bloom/kernels/probes-inl.h"
#include "bloomlab/hashing/internal/sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// A draw is staged as the number of its byte, above 8 bits that are its mask
// there. Up to this size of filter, that fits in 32 bits.
inline constexpr uint64_t kNarrowStagingBits = uint64_t{8} << 24;

template <class Layout, template <size_t> class SourceOf, class Staged,
          bool kPrefetch>
class ScatteredInsert {
 public:
  // Calls action(index of a key, number of a byte, mask) for every draw.
  template <class Action>
  static HWY_NOINLINE HWY_FLATTEN void Run(const Draws& draws, KeyBatch keys,
                                           const uint64_t* words,
                                           const Action action) {
    const DrawRanges ranges = draws.ranges();
    SourceOf<kTile> source(draws);
    Round rounds[3];
    Round* drawing = &rounds[0];
    Round* fetching = &rounds[1];
    Round* writing = &rounds[2];
    const auto fetch = [words](uint64_t staged) HWY_ATTR {
      if (kPrefetch) PrefetchPast(words, staged >> 8);
    };
    const auto write = [&](size_t i, uint64_t staged) HWY_ATTR {
      action(writing->first_key + i, staged >> 8, static_cast<uint8_t>(staged));
    };
    const auto finish_from = [&](size_t done) HWY_ATTR {
      for (size_t i = done, end = fetching->count; i < end; ++i)
        fetch(fetching->staged[i]);
      for (size_t i = done, end = writing->count; i < end; ++i)
        write(i, writing->staged[i]);
      writing = std::exchange(fetching, std::exchange(drawing, writing));
    };

    for (size_t first = 0; first < keys.size(); first += kTile) {
      const size_t count = source.Start(keys.Slice(first, kTile));
      for (size_t i = 0; i < count; i += 8)
        PrefetchKey(keys, first + kTile + i);
      for (int j = 0; j < ranges.k; ++j) {
        const auto drawn = source.Round(j, count, nullptr);
        const uint64_t first_bit = Layout::FirstBit(j, ranges.positions);
        const auto draw = [&]<Vector V>(size_t i) HWY_ATTR {
          Stage(drawn.template operator()<V>(i) + Splat<V>(first_bit),
                drawing->staged + i);
        };
        drawing->first_key = first;
        drawing->count = count;
        // No later round is longer than an earlier one.
        const size_t whole = std::min(count, writing->count) / kStep * kStep;
        for (size_t i = 0; i < whole; i += kStep) {
          draw.template operator()<Bundle>(i);
          PairedReads<Staged, kStep> to_fetch(fetching->staged + i);
          PairedReads<Staged, kStep, true> to_write(writing->staged + i);
          HWY_UNROLL(8)
          for (size_t lane = 0; lane < kStep; lane += 2) {
            fetch(to_fetch[lane]);
            fetch(to_fetch[lane + 1]);
            write(i + lane, to_write[lane]);
            write(i + lane + 1, to_write[lane + 1]);
          }
        }
        for (size_t i = whole; i < count; i += kLanes)
          draw.template operator()<V64>(i);
        finish_from(whole);
      }
    }
    drawing->count = 0;
    finish_from(0);
    finish_from(0);
  }

 private:
  static constexpr size_t kTile = 128;
  static constexpr size_t kStep = kWidth<Bundle>;

  struct Round {
    alignas(64) Staged staged[kTile];
    size_t first_key = 0;
    size_t count = 0;
  };

  template <Vector V>
  static HWY_INLINE void Stage(V bit, Staged* to) {
    constexpr int kUp = 64 - 8 * sizeof(Staged);
    V staged = Shl(Shr<3>(bit), kUp + 8) | Splat<V>(uint64_t{1} << kUp)
                                               << (bit & Splat<V>(7));
    if constexpr (kUp == 0) {
      StoreLanes(staged, to);
    } else {
      StoreUpperHalves(staged, ~uint32_t{0}, to);
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_INSERT_INL_H_
