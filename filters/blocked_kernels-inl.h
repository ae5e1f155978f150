// The kernels of every layout with blocks.
//
// While the keys of one tile probe the filter, those of the next are hashed and
// their blocks prefetched, in the same loop. So the prefetches run a tile ahead
// without a break, and hashing fills the time spent waiting for memory.

#if defined(BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
#undef BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
#endif

#include <algorithm>

#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/probes-inl.h"
#include "bloomlab/hashing/families/xxh3-inl.h"
#include "bloomlab/hashing/sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

#ifndef TILE
#define TILE 128
#endif
inline constexpr size_t kBlockedTile = TILE;

// The blocks and the draws of a tile's keys.
template <class Layout, bool kHasHash>
class StagedTile {
 public:
  // Where the blocks of keys i, i + 1, ... begin, in words.
  HWY_INLINE const uint64_t* OffsetsAt(size_t i) const {
    return offsets_.values + i;
  }

  template <Lanes V>
  HWY_INLINE auto DrawsAt(size_t i) const {
    if constexpr (kKeepsHash) {
      return Remix<V>{low_[0].template At<V>(i)};
    } else {
      return PackedDraws<V, kBlockedTile>{low_, high_, i};
    }
  }

  // Takes the next keys of a source. Returns stage<V>(i), which must be called
  // for all of them before they are read.
  template <class Source>
  HWY_INLINE auto Begin(Source& source, uint64_t blocks, int k) {
    if constexpr (kHasHash) {
      return [this, hashes = source.Hashes(), blocks,
              k]<Vector V>(size_t i) HWY_ATTR {
        const Remix<V> draws = hashes.template At<V>(i);
        PutBlocks(i, draws.Block(blocks));
        low_[0].Put(i, kKeepsHash ? draws.hash : draws.Plane(0));
        if constexpr (kHasHighPlanes) high_[0].Put(i, draws.HighPlane(0));
        for (int g = 1; g < kMaxPlanes && g * kDrawsPerPlane < k; ++g) {
          low_[g].Put(i, draws.Plane(g));
          if constexpr (kHasHighPlanes) high_[g].Put(i, draws.HighPlane(g));
        }
      };
    } else {
      source.Pack(offsets_, low_, kHasHighPlanes ? high_ : nullptr);
      return [this]<Vector V>(size_t i)
                 HWY_ATTR { PutBlocks(i, offsets_.template At<V>(i)); };
    }
  }

 private:
  static constexpr LayoutTraits kTraits = Layout::kTraits;
  static constexpr int kMaxPlanes = (kTraits.max_k + 7) / kDrawsPerPlane;
  static constexpr bool kHasHighPlanes =
      kTraits.block_bits / kTraits.groups > 256;
  static constexpr bool kKeepsHash = kHasHash && kTraits.parquet_salts;

  template <Vector V>
  HWY_INLINE void PutBlocks(size_t i, V blocks) {
    offsets_.Put(i, Shl(blocks, std::countr_zero(kTraits.block_bits / 64U)));
    KeepInMemory(offsets_.values);
  }

  Column<kBlockedTile> offsets_;
  Column<kBlockedTile> low_[kMaxPlanes];
  Column<kBlockedTile> high_[kHasHighPlanes ? kMaxPlanes : 1];
};

// Nearly every filter has one plane of draws and a narrow range of blocks.
inline bool IsCommon(const DrawRanges& ranges) {
  return ranges.k <= kDrawsPerPlane && ranges.blocks <= kNarrowRange;
}

// Calls probe<V>(tile, i, key, k) for all keys, a V of them at a time; i counts
// within the tile and key within the batch. kCommon promises IsCommon().
template <class Layout, class Source, bool kCommon, class Probe>
HWY_NOINLINE HWY_FLATTEN void RunPipeline(const Draws& draws, KeyBatch keys, const uint64_t* words, const Probe probe) {
  DrawRanges ranges = draws.ranges();
  if constexpr (kCommon) {
    // Changes nothing, but lets the compiler drop the branches for the others.
    ranges.k = std::clamp(ranges.k, Layout::kTraits.groups, kDrawsPerPlane);
    ranges.blocks = std::min(ranges.blocks, kNarrowRange);
  }
  const bool prefetch =
      ranges.blocks * Layout::kTraits.block_bits >= kPrefetchFromBits;
  Source source(draws);
  StagedTile<Layout, Source::kHasHash> tiles[2];
  auto* staged = &tiles[0];
  auto* next = &tiles[1];
  size_t num_staged = 0;
  for (size_t first = 0; first < keys.size() || num_staged != 0;) {
    const KeyBatch coming = keys.Slice(first, kBlockedTile);
    const size_t key = first - num_staged;
    size_t i = 0;
    if (!coming.empty()) {
      source.Start(coming);
      const auto stage =
          [&, store = next->Begin(source, ranges.blocks, ranges.k)]<Vector V>(
              size_t j) HWY_ATTR {
            store.template operator()<V>(j);
            if (prefetch) PrefetchWords<kWidth<V>>(words, next->OffsetsAt(j));
          };
      for (; i + kWidth<Bundle> <= std::min(coming.size(), num_staged);
           i += kWidth<Bundle>) {
        PrefetchKeys<kWidth<Bundle>>(keys, first + i + kBlockedTile);
        stage.template operator()<Bundle>(i);
        probe.template operator()<Bundle>(*staged, i, key + i, ranges.k);
      }
      for (size_t j = i; j < coming.size(); j += kLanes)
        stage.template operator()<V64>(j);
    }
    for (; i + kLanes <= num_staged; i += kLanes)
      probe.template operator()<V64>(*staged, i, key + i, ranges.k);
    for (; i < num_staged; ++i)
      probe.template operator()<uint64_t>(*staged, i, key + i, ranges.k);

    std::swap(staged, next);
    num_staged = coming.size();
    first += num_staged;
  }
}

template <class Layout>
class BlockedKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    Run<Xxh3>(draws, keys, words,
              [words]<Lanes V>(const auto& tile, size_t i, size_t, int k) HWY_ATTR {
                if constexpr (OneLane<V>) {
                  Layout::InsertOne(words + *tile.OffsetsAt(i),
                                    tile.template DrawsAt<V>(i), k);
                } else {
                  Layout::template Insert<V>(words, tile, i, k);
                }
              });
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    Run<Xxh3>(draws, keys, words,
              [words, found]<Lanes V>(
                  const auto& tile, size_t i, size_t key, int k) HWY_ATTR {
                if constexpr (OneLane<V>) {
                  found[key] =
                      Layout::LookupOne(words + *tile.OffsetsAt(i),
                                        tile.template DrawsAt<V>(i), k);
                } else {
                  Layout::template Lookup<V>(words, tile, i, k, found + key);
                }
              });
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    Run<AlreadyHashed>(draws, keys, words,
                       [visitor]<Lanes V>(
                           const auto& tile, size_t i, size_t key, int k) HWY_ATTR {
                         VisitKeys(tile, i, kWidth<V>, key, k, visitor);
                       });
  }

 private:
  template <class Fused, class Probe>
  static HWY_INLINE void Run(const Draws& draws, KeyBatch keys,
                             const uint64_t* words, const Probe& probe) {
    using Hashed = RemixSource<kBlockedTile>;
    if (draws.strategy().scheme != Scheme::kRemix) {
      RunPipeline<Layout, StepwiseSource<kBlockedTile>, false>(draws, keys, words, probe);
    } else if (!IsCommon(draws.ranges())) {
      RunPipeline<Layout, Hashed, false>(draws, keys, words, probe);
    } else if (draws.shortcut() == Draws::Shortcut::kXxh3 && !keys.has_strings()) {
      RunPipeline<Layout, RemixSource<kBlockedTile, Fused>, true>(draws, keys, words, probe);
    } else {
      RunPipeline<Layout, Hashed, true>(draws, keys, words, probe);
    }
  }

  // Inserts each key into an empty block, and reports the words that it set.
  template <class Tile>
  static HWY_NOINLINE void VisitKeys(const Tile& tile, size_t i, size_t count,
                                     size_t key, int k, WordVisitor visitor) {
    for (const size_t end = i + count; i < end; ++i, ++key) {
      alignas(64) uint64_t block[Layout::kTraits.block_bits / 64] = {};
      KeepInMemory(block);
      Layout::InsertOne(block, tile.template DrawsAt<uint64_t>(i), k);
      KeepInMemory(block);
      for (size_t w = 0; w < std::size(block); ++w) {
        if (block[w] != 0) visitor(key, *tile.OffsetsAt(i) + w, block[w]);
      }
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
