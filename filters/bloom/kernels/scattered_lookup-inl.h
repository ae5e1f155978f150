// How layouts without blocks look up: round by round over a tile, keeping only
// the keys that are still possible. An absent key so costs about two probes,
// without a mispredicted branch at each.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_LOOKUP_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_LOOKUP_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_LOOKUP_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_LOOKUP_INL_H_
#endif

#include <algorithm>

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/paired_reads.h"
#include "bloomlab/filters/bloom/kernels/probes-inl.h"
#include "bloomlab/hashing/internal/sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// Staged holds the number of any bit of the filter.
template <class Layout, template <size_t> class SourceOf, class Staged,
          bool kPrefetch>
class ScatteredLookup {
 public:
  static HWY_NOINLINE HWY_FLATTEN void Run(const Draws& draws, KeyBatch keys,
                                           const uint64_t* words, bool* found) {
    std::fill_n(found, keys.size(), false);
    ScatteredLookup tile(draws, words);
    const int k = draws.ranges().k;
    for (size_t first = 0; first < keys.size(); first += kTile) {
      size_t alive = tile.Start(keys.Slice(first, kTile));
      int j = 0;
      for (; j < k && alive > kFew; ++j) alive = tile.Sieve(j, alive);
      for (; j < k && alive != 0; j += kRoundsForFew)
        alive = tile.SieveFew(j, std::min(j + kRoundsForFew, k), alive);
      for (size_t i = 0; i < alive; ++i)
        found[first + tile.indices_.values[i]] = true;
    }
  }

 private:
  static constexpr bool kHasHash = SourceOf<kLanes>::kHasHash;
  // Prefetching starts anew in each round, so rounds must be long, as far as
  // the stack allows.
  static constexpr size_t kTile = kPrefetch && kHasHash ? 2048 : 1024;
  // How far behind the drawing a bit is prefetched, and tested. Any sooner,
  // its reads would wait for the vector that stored it.
  static constexpr size_t kPrefetchLag = 64;
  static constexpr size_t kTestLag = kPrefetch ? 176 : 96;
  // With this few keys left, each round would wait for the one before, so
  // several rounds are tested together.
  static constexpr size_t kFew = 32;
  static constexpr int kRoundsForFew = 4;

  ScatteredLookup(const Draws& draws, const uint64_t* words)
      : source_(draws), words_(words), range_(draws.ranges().positions) {}

  HWY_INLINE size_t Start(KeyBatch keys) {
    const size_t count = source_.Start(keys);
    if constexpr (kHasHash) source_.Own(count);
    V64 index = hn::Iota(D64(), 0);
    for (size_t i = 0; i < count; i += kLanes, index += Splat<V64>(kLanes))
      indices_.Put(i, index);
    return count;
  }

  // These return how many keys survive.

  HWY_NOINLINE HWY_FLATTEN size_t Sieve(int j, size_t alive) {
    const auto draw = Round(j, alive);
    const uint64_t* const words = words_;
    size_t kept = 0;
    size_t i = 0;
    for (; i < std::min(alive, kTestLag); i += kLanes) {
      draw(i);
      if (i >= kPrefetchLag) Prefetch(words, i - kPrefetchLag);
    }
    for (; i < alive; i += kLanes) {
      draw(i);
      Prefetch(words, i - kPrefetchLag);
      Keep(i - kTestLag, Test(words, i - kTestLag), kept);
    }
    for (size_t late = i - std::min(i, kPrefetchLag); late < alive;
         late += kLanes)
      Prefetch(words, late);
    for (i -= std::min(i, kTestLag); i + kLanes <= alive; i += kLanes)
      Keep(i, Test(words, i), kept);
    if (i < alive)
      Keep(i, hn::And(Test(words, i), hn::FirstN(D64(), alive - i)), kept);
    return kept;
  }

  HWY_NOINLINE HWY_FLATTEN size_t SieveFew(int begin, int end, size_t alive) {
    M64 set[kFew / kLanes];
    for (size_t i = 0; i < alive; i += kLanes)
      set[i / kLanes] = hn::FirstN(D64(), alive - i);
    for (int j = begin; j < end; ++j) {
      const auto draw = Round(j, alive);
      for (size_t i = 0; i < alive; i += kLanes) {
        draw(i);
        set[i / kLanes] = hn::And(set[i / kLanes], Test(words_, i));
      }
    }
    size_t kept = 0;
    for (size_t i = 0; i < alive; i += kLanes) Keep(i, set[i / kLanes], kept);
    return kept;
  }

  // Returns draw(i), which stages the bits of a vector of keys.
  HWY_INLINE auto Round(int j, size_t alive) {
    return [this, drawn = source_.Round(j, alive, indices_.values),
            first = Layout::FirstBit(j, range_)](size_t i) HWY_ATTR {
      StoreAs(drawn.template operator()<V64>(i) + Splat<V64>(first), bits_ + i);
      KeepInMemory(bits_);
    };
  }

  HWY_INLINE void Prefetch(const uint64_t* words, size_t i) const {
    const PairedReads<Staged, kLanes> bits(bits_ + i);
    HWY_UNROLL(8)
    for (size_t lane = 0; kPrefetch && lane < kLanes; ++lane)
      PrefetchPast(words, bits[lane] / 8);
  }

  HWY_INLINE M64 Test(const uint64_t* words, size_t i) const {
    return hn::TestBit(
        GatherWords<V64, 6>(words, PairedReads<Staged, kLanes>(bits_ + i)),
        OneHot(LoadAs<V64>(bits_ + i)));
  }

  HWY_INLINE void Keep(size_t i, M64 set, size_t& kept) {
    // Until a key is dropped, as among members, none has to move.
    if (kept != i || !hn::AllTrue(D64(), set)) {
      source_.Keep(i, set, kept);
      indices_.Keep(indices_.At(i), set, kept);
    }
    kept += hn::CountTrue(D64(), set);
  }

  SourceOf<kTile> source_;
  const uint64_t* words_;
  uint64_t range_;
  Column<kTile> indices_;
  alignas(64) Staged bits_[kTile];
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_SCATTERED_LOOKUP_INL_H_
