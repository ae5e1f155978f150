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
#include <cstring>

#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/probes-inl.h"
#include "bloomlab/hashing/sources-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

#ifndef TILE
#define TILE 128
#endif
inline constexpr size_t kBlockedTile = TILE;

// The blocks and the draws of a tile's keys.
template <class Layout, bool kHasHash>
struct StagedTile {
  static constexpr LayoutTraits kTraits = Layout::kTraits;
  static constexpr int kBlockWords = kTraits.block_bits / 64;
  static constexpr int kMaxPlanes = (kTraits.max_k + 7) / kDrawsPerPlane;
  static constexpr bool kHasHighPlanes =
      kTraits.block_bits / kTraits.groups > 256;
  static constexpr bool kKeepsHash = kHasHash && kTraits.parquet_salts;

  template <Lanes V>
  HWY_INLINE auto Draws(size_t i) const {
    if constexpr (kKeepsHash) {
      return Remix<V>{LoadLanes<V>(low[0].values + i)};
    } else {
      return PackedDraws<V, kBlockedTile>{low, high, i};
    }
  }

  HWY_INLINE void Stage(size_t i, Remix<V64> draws, uint64_t blocks, int k) {
    PutBlocks(i, draws.Block(blocks));
    low[0].Put(i, kKeepsHash ? draws.hash : draws.Plane(0));
    if constexpr (kHasHighPlanes) high[0].Put(i, draws.HighPlane(0));
    for (int g = 1; g < kMaxPlanes && g * kDrawsPerPlane < k; ++g) {
      low[g].Put(i, draws.Plane(g));
      if constexpr (kHasHighPlanes) high[g].Put(i, draws.HighPlane(g));
    }
  }

  HWY_INLINE void PutBlocks(size_t i, V64 blocks) {
    offsets.Put(i, Shl(blocks, std::countr_zero(unsigned{kBlockWords})));
  }

  Column<kBlockedTile> offsets;  // Of each block, in words.
  Column<kBlockedTile> low[kMaxPlanes];
  Column<kBlockedTile> high[kHasHighPlanes ? kMaxPlanes : 1];
};

template <class Layout, class Source>
class BlockedPipeline {
 public:
  using Tile = StagedTile<Layout, Source::kHasHash>;

  // Calls whole(tile, i, key) for each whole vector of keys, and one(tile, i,
  // key) for each key left over; i counts within the tile and key in the batch.
  template <class Whole, class One>
  static HWY_INLINE void Run(const Draws& draws, KeyBatch keys,
                             const uint64_t* words, int k, const Whole& whole,
                             const One& one) {
    const uint64_t blocks = draws.ranges().blocks;
    const bool prefetch =
        blocks * Layout::kTraits.block_bits >= kPrefetchFromBits;
    Source source(draws);
    Tile tiles[2];
    Tile* staged = &tiles[0];
    Tile* next = &tiles[1];
    size_t num_staged = 0;
    for (size_t first = 0; first - num_staged < keys.size();) {
      const KeyBatch coming = keys.Slice(first, kBlockedTile);
      const size_t probed = first - num_staged;
      if (!coming.empty()) {
        source.Start(coming);
        if constexpr (!Source::kHasHash) {
          source.Pack(next->offsets, next->low,
                      Tile::kHasHighPlanes ? next->high : nullptr);
        }
      }
      const auto from = source.KeyByKey();
      const auto stage = [&](size_t i) HWY_ATTR {
        if constexpr (Source::kHasHash) {
          next->Stage(i, from.At(i), blocks, k);
        } else {
          next->PutBlocks(i, next->offsets.At(i));
        }
        if (!prefetch) return;
        KeepInMemory(next->offsets.values);
        HWY_UNROLL(8)
        for (size_t lane = 0; lane < kLanes; ++lane) {
          hwy::Prefetch(words + next->offsets.values[i + lane]);
        }
      };

      size_t i = 0;
      if (num_staged == kBlockedTile) {
        for (; i < coming.size(); i += kLanes) {
          stage(i);
          whole(*staged, i, probed + i);
        }
      } else {
        for (size_t j = 0; j < coming.size(); j += kLanes) stage(j);
      }
      for (; i + kLanes <= num_staged; i += kLanes)
        whole(*staged, i, probed + i);
      for (; i < num_staged; ++i) one(*staged, i, probed + i);

      std::swap(staged, next);
      num_staged = coming.size();
      first += num_staged;
    }
  }
};

template <class Layout>
class BlockedKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    WithSource(draws, keys, [&]<class Pipeline>(auto k) HWY_ATTR {
      Pipeline::Run(
          draws, keys, words, k,
          [words, k](const auto& tile, size_t i, size_t)
              HWY_ATTR { Layout::InsertVector(words, tile, i, k); },
          [words, k](const auto& tile, size_t i, size_t) HWY_ATTR {
            Layout::InsertOne(words + tile.offsets.values[i],
                              tile.template Draws<uint64_t>(i), k);
          });
    });
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    WithSource(draws, keys, [&]<class Pipeline>(auto k) HWY_ATTR {
      Pipeline::Run(
          draws, keys, words, k,
          [words, k, found](const auto& tile, size_t i, size_t key) HWY_ATTR {
            Layout::LookupVector(words, tile, i, k, found + key);
          },
          [words, k, found](const auto& tile, size_t i, size_t key) HWY_ATTR {
            found[key] = Layout::LookupOne(words + tile.offsets.values[i],
                                           tile.template Draws<uint64_t>(i), k);
          });
    });
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    const int k = draws.ranges().k;
    const auto one = [k, visitor](const auto& tile, size_t i,
                                  size_t key) HWY_ATTR {
      alignas(64) uint64_t block[Layout::kTraits.block_bits / 64] = {};
      Layout::InsertOne(block, tile.template Draws<uint64_t>(i), k);
      KeepInMemory(block);
      for (size_t w = 0; w < std::size(block); ++w) {
        if (block[w] != 0) visitor(key, tile.offsets.values[i] + w, block[w]);
      }
    };
    const auto whole = [one](const auto& tile, size_t i, size_t key) HWY_ATTR {
      HWY_UNROLL(1)
      for (size_t lane = 0; lane < kLanes; ++lane)
        one(tile, i + lane, key + lane);
    };
    if (draws.strategy().scheme == Scheme::kRemix) {
      Hashed::Run(draws, keys, words, k, whole, one);
    } else {
      Stepwise::Run(draws, keys, words, k, whole, one);
    }
  }

 private:
  using Hashed = BlockedPipeline<Layout, RemixSource<kBlockedTile>>;
  using Fused = BlockedPipeline<Layout, RemixSource<kBlockedTile, Xxh3>>;
  using Stepwise = BlockedPipeline<Layout, StepwiseSource<kBlockedTile>>;

  template <class Body>
  static HWY_INLINE void WithSource(const Draws& draws, KeyBatch keys,
                                    const Body& body) {
    const int k = draws.ranges().k;
    if (draws.strategy().scheme != Scheme::kRemix) {
      body.template operator()<Stepwise>(k);
    } else if (draws.shortcut() == Draws::Shortcut::kXxh3 &&
               !keys.has_strings()) {
      body.template operator()<Fused>(k);
    } else {
      body.template operator()<Hashed>(k);
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
