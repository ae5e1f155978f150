// The loop of every layout with blocks.
//
// Keys pass through a ring in three steps, all at once: some are hashed,
// earlier ones have their blocks prefetched, and still earlier ones probe the
// filter. So the prefetches never pause, and hashing fills the time spent
// waiting for memory.

#if defined(BLOOMLAB_FILTERS_PIPELINE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_PIPELINE_INL_H_
#undef BLOOMLAB_FILTERS_PIPELINE_INL_H_
#else
#define BLOOMLAB_FILTERS_PIPELINE_INL_H_
#endif

#include <algorithm>

#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/probes-inl.h"
#include "bloomlab/hashing/sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// The blocks and the draws of the latest keys, by their index in the batch.
template <class Layout, bool kHasHash>
class Ring {
 public:
  static constexpr size_t kSize = 256;

  // Where the blocks of keys `key`, `key` + 1, ... begin, in words.
  HWY_INLINE const uint64_t* OffsetsAt(size_t key) const {
    return offsets_.values + key % kSize;
  }

  template <Lanes V>
  HWY_INLINE auto DrawsAt(size_t key) const {
    if constexpr (kKeepsHash) {
      return StoredHashes<V>{low_[0].values + key % kSize};
    } else {
      return PackedDraws<V, kSize>{low_, high_, key % kSize};
    }
  }

  // Takes a source's tile, which starts at key `first`. Returns store<V>(i),
  // which must be called for every key i of the tile before it is read.
  template <class Source>
  HWY_INLINE auto Begin(Source& source, size_t first, uint64_t blocks, int k) {
    if constexpr (kHasHash) {
      return [this, hashes = source.Hashes(), first, blocks,
              k]<Vector V>(size_t i) HWY_ATTR {
        const Remix<V> draws = hashes.template At<V>(i);
        const size_t slot = (first + i) % kSize;
        PutBlocks(slot, draws.Block(blocks));
        low_[0].Put(slot, kKeepsHash ? draws.hash : draws.Plane(0));
        if constexpr (kHasHighPlanes) high_[0].Put(slot, draws.HighPlane(0));
        for (int g = 1; g < kMaxPlanes && g * kDrawsPerPlane < k; ++g) {
          low_[g].Put(slot, draws.Plane(g));
          if constexpr (kHasHighPlanes) high_[g].Put(slot, draws.HighPlane(g));
        }
      };
    } else {
      const size_t slot = first % kSize;
      const uint64_t* drawn =
          source.Pack(low_, kHasHighPlanes ? high_ : nullptr, slot);
      return [this, drawn, slot]<Vector V>(size_t i) HWY_ATTR {
        this->PutBlocks(slot + i, LoadLanes<V>(drawn + i));
      };
    }
  }

 private:
  static constexpr LayoutTraits kTraits = Layout::kTraits;
  static constexpr int kMaxPlanes = (kTraits.max_k + 7) / kDrawsPerPlane;
  static constexpr bool kHasHighPlanes =
      kTraits.block_bits / kTraits.groups > 256;
  static constexpr bool kKeepsHash = kHasHash && kTraits.parquet_salts;

  template <Vector V>
  HWY_INLINE void PutBlocks(size_t slot, V blocks) {
    offsets_.Put(slot, Shl(blocks, std::countr_zero(kTraits.block_bits / 64U)));
    KeepInMemory(offsets_.values);
  }

  Column<kSize> offsets_;
  Column<kSize> low_[kMaxPlanes];
  Column<kSize> high_[kHasHighPlanes ? kMaxPlanes : 1];
};

// Nearly every filter has one plane of draws and a narrow range of blocks.
inline bool IsCommon(const DrawRanges& ranges) {
  return ranges.k <= kDrawsPerPlane && ranges.blocks <= kNarrowRange;
}

// Calls probe(offsets, draws, index of the first key, k) for all keys, several
// at a time. kCommon promises IsCommon().
template <class Layout, class Source, bool kCommon, class Probe>
HWY_NOINLINE HWY_FLATTEN void RunPipeline(const Draws& draws, KeyBatch keys,
                                          const uint64_t* words,
                                          const Probe probe) {
  // How far each step is behind the hashing, in keys. A prefetch that had to
  // wait for its address would hold up those behind it.
  constexpr size_t kPrefetchLag = 32;
  constexpr size_t kProbeLag = Source::kHasHash ? 160 : 128;
  constexpr size_t kKeysAhead = 1024;
  constexpr size_t kStep = kWidth<Bundle>;

  // With kCommon these change nothing, but let the compiler drop the branches.
  const DrawRanges& ranges = draws.ranges();
  const int k = kCommon ? HWY_MIN(ranges.k, kDrawsPerPlane) : ranges.k;
  const uint64_t blocks =
      kCommon ? HWY_MIN(ranges.blocks, kNarrowRange) : ranges.blocks;
  const bool prefetch = blocks * Layout::kTraits.block_bits > kFitsL2Bits;

  Source source(draws);
  Ring<Layout, Source::kHasHash> ring;
  for (size_t first = 0; first < keys.size();) {
    const size_t count = source.Start(keys.Slice(first, keys.size()));
    const size_t whole = count / kStep * kStep;
    const auto store = ring.Begin(source, first, blocks, k);
    size_t i = 0;
    for (; i < whole && first + i < kProbeLag; i += kLanes) {
      store.template operator()<V64>(i);
      if (prefetch && i >= kPrefetchLag)
        PrefetchWords<kLanes>(words, ring.OffsetsAt(i - kPrefetchLag));
    }
    // Two loops, since a branch in one would cost a third of its speed.
    const auto steady = [&]<bool kPrefetch>() HWY_ATTR {
      for (; i < whole; i += kStep) {
        if constexpr (kPrefetch)
          PrefetchKeys<kStep>(keys, first + i + kKeysAhead);
        store.template operator()<Bundle>(i);
        const size_t key = first + i - kProbeLag;
        probe(BlockOffsets<kPrefetch>{ring.OffsetsAt(key),
                                      ring.OffsetsAt(first + i - kPrefetchLag),
                                      words},
              ring.template DrawsAt<Bundle>(key), key, k);
      }
    };
    if (prefetch) {
      steady.template operator()<true>();
    } else {
      steady.template operator()<false>();
    }
    for (; i < count; i += kLanes) store.template operator()<V64>(i);
    first += count;
  }

  // The keys that are still in the ring.
  const auto first_behind = [whole = keys.size() / kStep * kStep](size_t lag) {
    return whole - std::min(whole, lag);
  };
  for (size_t key = first_behind(kPrefetchLag); prefetch && key < keys.size();
       ++key) {
    PrefetchWords<1>(words, ring.OffsetsAt(key));
  }
  size_t key = first_behind(kProbeLag);
  const auto drain = [&]<Lanes V>() HWY_ATTR {
    for (; key + kWidth<V> <= keys.size(); key += kWidth<V>) {
      probe(BlockOffsets<false>{ring.OffsetsAt(key)},
            ring.template DrawsAt<V>(key), key, k);
    }
  };
  drain.template operator()<V64>();
  drain.template operator()<uint64_t>();
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_PIPELINE_INL_H_
