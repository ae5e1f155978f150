// The kernels of layouts without blocks, whose bits lie all over the filter.
//
// They go round by round over a tile: draw j of every key, then draw j + 1. A
// lookup keeps only the keys that are still possible, so an absent key costs
// about two probes, without a mispredicted branch at each.

#if defined(BLOOMLAB_FILTERS_SCATTERED_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_SCATTERED_KERNELS_INL_H_
#undef BLOOMLAB_FILTERS_SCATTERED_KERNELS_INL_H_
#else
#define BLOOMLAB_FILTERS_SCATTERED_KERNELS_INL_H_
#endif

#include <algorithm>

#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/probes-inl.h"
#include "bloomlab/filters/scattered_insert-inl.h"
#include "bloomlab/hashing/sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Layout>
class ScatteredKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    ForEachBit(draws, keys, words,
               [words](size_t /*key*/, uint64_t byte, uint8_t mask) HWY_ATTR {
                 reinterpret_cast<uint8_t*>(words)[byte] |= mask;
               });
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    std::fill_n(found, keys.size(), false);
    if (draws.strategy().scheme == Scheme::kRemix) {
      LookupWith<RemixSource<kLookupTile>>(draws, keys, words, found);
    } else {
      LookupWith<StepwiseSource<kLookupTile>>(draws, keys, words, found);
    }
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    ForEachBit(draws, keys, words,
               [visitor](size_t key, uint64_t byte, uint8_t mask) HWY_ATTR {
                 visitor(key, byte / 8, uint64_t{mask} << byte % 8 * 8);
               });
  }

 private:
  // Prefetching starts anew in each round, so rounds must be long.
  static constexpr size_t kLookupTile = 1024;
  static constexpr size_t kAhead = 96;

  static uint64_t NumBits(const DrawRanges& ranges) {
    return Layout::FirstBit(ranges.k - 1, ranges.positions) + ranges.positions;
  }

  // Draw j of the keys alive, as bits of the filter.
  template <class Source, size_t kSize>
  static HWY_INLINE void Round(Source& source, int j, uint64_t range,
                               size_t count, const uint64_t* indices,
                               Column<kSize>& bits) {
    const auto drawn = source.Round(j, count, indices);
    const V64 first = Splat<V64>(Layout::FirstBit(j, range));
    for (size_t i = 0; i < count; i += kLanes)
      bits.Put(i, drawn.template operator()<V64>(i) + first);
  }

  template <size_t kSize>
  using Hashed = RemixSource<kSize>;

  template <class Action>
  static HWY_INLINE void ForEachBit(const Draws& draws, KeyBatch keys,
                                    const uint64_t* words,
                                    const Action& action) {
    if (draws.strategy().scheme == Scheme::kRemix) {
      ForEachBitWith<Hashed>(draws, keys, words, action);
    } else {
      ForEachBitWith<StepwiseSource>(draws, keys, words, action);
    }
  }

  template <template <size_t> class SourceOf, class... Rest>
  static HWY_INLINE void ForEachBitWith(const Draws& draws,
                                        const Rest&... rest) {
    const uint64_t num_bits = NumBits(draws.ranges());
    if (num_bits <= kFitsL2Bits) {
      ScatteredInsert<Layout, SourceOf, uint32_t, false>::Run(draws, rest...);
    } else if (num_bits <= kNarrowStagingBits) {
      ScatteredInsert<Layout, SourceOf, uint32_t, true>::Run(draws, rest...);
    } else {
      ScatteredInsert<Layout, SourceOf, uint64_t, true>::Run(draws, rest...);
    }
  }

  template <class Source>
  static void LookupWith(const Draws& draws, KeyBatch keys,
                         const uint64_t* words, bool* found) {
    const DrawRanges ranges = draws.ranges();
    const bool prefetch = NumBits(ranges) > kFitsL2Bits;
    Source source(draws);
    Column<kLookupTile> indices;
    Column<kLookupTile> bits;
    for (size_t first = 0; first < keys.size(); first += kLookupTile) {
      size_t alive = source.Start(keys.Slice(first, kLookupTile));
      if constexpr (Source::kHasHash) source.Own(alive);
      V64 index = hn::Iota(D64(), 0);
      for (size_t i = 0; i < alive; i += kLanes, index += Splat<V64>(kLanes)) {
        indices.Put(i, index);
      }
      for (int j = 0; j < ranges.k && alive != 0; ++j) {
        Round(source, j, ranges.positions, alive, indices.values, bits);
        size_t kept = 0;
        TestBits(words, bits, alive, prefetch, [&](size_t i, M64 set) HWY_ATTR {
          // Until a key is dropped, as among members, none has to move.
          if (kept != i || !hn::AllTrue(D64(), set)) {
            source.Keep(i, set, kept);
            indices.Keep(indices.At(i), set, kept);
          }
          kept += hn::CountTrue(D64(), set);
        });

        alive = kept;
      }
      for (size_t i = 0; i < alive; ++i) {
        found[first + indices.values[i]] = true;
      }
    }
  }

  // Calls report(i, which are set) for the vector of `bits` at each i.
  template <class Report>
  static HWY_INLINE void TestBits(const uint64_t* words,
                                  const Column<kLookupTile>& bits, size_t count,
                                  bool prefetch, const Report& report) {
    const auto test = [&](size_t i) HWY_ATTR {
      return hn::TestBit(GatherWords<V64, 6>(words, bits.values + i),
                         OneHot(bits.At(i)));
    };
    size_t i = 0;
    if (prefetch) {
      for (size_t j = 0; j < std::min(count, kAhead); j += kLanes) {
        PrefetchWords<kLanes, 6>(words, bits.values + j);
      }
      for (; i + kAhead < count; i += kLanes) {
        PrefetchWords<kLanes, 6>(words, bits.values + i + kAhead);
        report(i, test(i));
      }
    }
    for (; i + kLanes <= count; i += kLanes) report(i, test(i));
    if (i < count) report(i, hn::And(test(i), hn::FirstN(D64(), count - i)));
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_SCATTERED_KERNELS_INL_H_
