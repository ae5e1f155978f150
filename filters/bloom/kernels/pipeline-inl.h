// The loop of every layout with blocks.
//
// Keys pass through a ring in three steps, all at once: some are hashed,
// earlier ones have their blocks prefetched, and still earlier ones probe the
// filter. So the prefetches never pause, and hashing fills the time spent
// waiting for memory.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_PIPELINE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_PIPELINE_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_PIPELINE_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_PIPELINE_INL_H_
#endif

#include <algorithm>

#include "bloomlab/filters/bloom/kernels/block_offsets-inl.h"
#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/probes-inl.h"
#include "bloomlab/hashing/internal/sources-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// Nearly every filter has one plane of draws and a narrow range of blocks.
inline bool IsCommon(const DrawRanges& ranges) {
  return ranges.k <= kDrawsPerPlane && ranges.blocks <= kNarrowRange;
}

// The blocks and the draws of the latest keys, by their index in the batch.
// kCommon promises IsCommon().
template <class Layout, bool kHasHash, bool kCommon>
class Ring {
 public:
  static constexpr size_t kSize = 256;
  using Staging = BlockStaging<Layout::kTraits.block_bits / 64, kCommon>;

  // The blocks of keys `key`, `key` + 1, ...
  HWY_INLINE const typename Staging::Staged* BlocksAt(size_t key) const {
    return blocks_ + key % kSize;
  }

  template <Lanes V>
  HWY_INLINE auto DrawsAt(size_t key) const {
    if constexpr (kKeepsHash) {
      return StoredHashes<V>{low_[0].values + key % kSize};
    } else {
      return PackedDraws<V, kSize>{low_, high_, key % kSize};
    }
  }

  // Takes a source's tile, which starts at key `first`. Returns
  // store<V>(ring, key), which must be called for every key of the tile before
  // it is read.
  template <class Source>
  HWY_INLINE auto Begin(Source& source, size_t first, uint64_t blocks, int k) {
    if constexpr (kHasHash) {
      return [hashes = source.Hashes(), first, blocks, k]<Vector V>(
                 Ring& ring, size_t key) HWY_ATTR {
        ring.Put(key % kSize, hashes.template At<V>(key - first), blocks, k);
      };
    } else {
      const uint64_t* drawn =
          source.Pack(low_, kHasHighPlanes ? high_ : nullptr, first % kSize);
      return [drawn, first]<Vector V>(Ring& ring, size_t key) HWY_ATTR {
        StoreLanes(LoadLanes<V>(drawn + (key - first)),
                   ring.blocks_ + key % kSize);
        KeepInMemory(ring.blocks_);
      };
    }
  }

 private:
  static constexpr LayoutTraits kTraits = Layout::kTraits;
  static constexpr int kMaxPlanes =
      kCommon ? 1 : (kTraits.max_k + 7) / kDrawsPerPlane;
  static constexpr bool kHasHighPlanes =
      kTraits.block_bits / kTraits.groups > 256;
  static constexpr bool kKeepsHash = kHasHash && kTraits.parquet_salts;

  template <Vector V>
  HWY_INLINE void Put(size_t slot, Remix<V> draws, uint64_t blocks, int k) {
    Staging::Store(draws, blocks, blocks_ + slot);
    KeepInMemory(blocks_);
    const V mask = Splat<V>(Layout::kPlaneMask);
    low_[0].Put(slot, kKeepsHash ? draws.hash : draws.Plane(0) & mask);
    if constexpr (kHasHighPlanes) high_[0].Put(slot, draws.HighPlane(0));
    for (int g = 1; g < kMaxPlanes && g * kDrawsPerPlane < k; ++g) {
      low_[g].Put(slot, draws.Plane(g) & mask);
      if constexpr (kHasHighPlanes) high_[g].Put(slot, draws.HighPlane(g));
    }
  }

  alignas(64) typename Staging::Staged blocks_[kSize];
  Column<kSize> low_[kMaxPlanes];
  Column<kSize> high_[kHasHighPlanes ? kMaxPlanes : 1];
};

// Calls probe(words, offsets, draws, index of the first key, k) for all keys,
// several at a time.
template <class Layout, class Source, bool kCommon>
class Pipeline {
 public:
  template <class Word, class Probe>
  static HWY_NOINLINE HWY_FLATTEN void Run(const Draws& draws, KeyBatch keys,
                                           Word* words, const Probe probe) {
    const uint64_t blocks = draws.ranges().blocks;
    const int k = draws.ranges().k;
    const uint64_t num_bits = blocks * Layout::kTraits.block_bits;
    // The fastest lookups wait even for L2, so prefetching pays there too.
    constexpr bool kOutrunsL2 =
        BLOOMLAB_HAS_BYTE_PERMUTE && kCommon && std::is_const_v<Word>;
    const bool far = num_bits > FitsL2Bits();
    const bool prefetch = far || (kOutrunsL2 && num_bits > kNearL1Bits);
    const size_t probe_lag = far ? kFarProbeLag : kNearProbeLag;

    Source source(draws);
    KeyRing ring;
    const auto prefetch_each = [&](size_t from, size_t to) HWY_ATTR {
      for (size_t key = from; prefetch && key < to; ++key)
        hwy::Prefetch(words + Staging::Offset(uint64_t{*ring.BlocksAt(key)}));
    };
    for (size_t first = 0; first < keys.size();) {
      const size_t end = first + source.Start(keys.Slice(first, keys.size()));
      const size_t whole = end / kStep * kStep;
      const auto store = ring.Begin(source, first, blocks, k);
      size_t key = first;
      for (; key < std::min(whole, probe_lag); key += kStep) {
        store.template operator()<Bundle>(ring, key);
        if (key >= kPrefetchLag)
          prefetch_each(key - kPrefetchLag, key - kPrefetchLag + kStep);
      }
      // A loop for each case, since a branch would cost a third of its speed.
      const auto steadily = [&]<bool kPrefetch, size_t kProbeLag>() HWY_ATTR {
        RunSteadily<kPrefetch, kProbeLag>(key, whole, ring, words, keys, k,
                                          store, probe);
      };
      if (far) {
        steadily.template operator()<true, kFarProbeLag>();
      } else if (prefetch) {
        steadily.template operator()<kOutrunsL2, kNearProbeLag>();
      } else {
        steadily.template operator()<false, kNearProbeLag>();
      }
      for (key = whole; key < end; key += kLanes)
        store.template operator()<V64>(ring, key);
      first = end;
    }

    // The keys that are still in the ring.
    const auto first_behind = [whole =
                                   keys.size() / kStep * kStep](size_t lag) {
      return whole - std::min(whole, lag);
    };
    prefetch_each(first_behind(kPrefetchLag), keys.size());
    size_t key = first_behind(probe_lag);
    const auto drain = [&]<Lanes V>() HWY_ATTR {
      for (; key + kWidth<V> <= keys.size(); key += kWidth<V>) {
        probe(words, BlockOffsets<V, Word, Staging>(words, ring.BlocksAt(key)),
              ring.template DrawsAt<V>(key), key, Bounded(k));
      }
    };
    drain.template operator()<V64>();
    drain.template operator()<uint64_t>();
  }

 private:
  using KeyRing = Ring<Layout, Source::kHasHash, kCommon>;
  using Staging = typename KeyRing::Staging;
  static constexpr size_t kStep = kWidth<Bundle>;
  static constexpr uint64_t kNearL1Bits = 8 * (uint64_t{128} << 10);

  // How far each step is behind the hashing, in keys. A prefetch that had to
  // wait for its address would hold up those behind it. A stepwise source's
  // tile takes half the ring.
  static constexpr size_t kPrefetchLag = Source::kHasHash ? 64 : 32;
  static constexpr size_t kNearProbeLag = 96;
  static constexpr size_t kFarProbeLag = Source::kHasHash ? 176 : 128;

  // Returns k, with a bound that lets the compiler drop branches.
  static HWY_INLINE int Bounded(int k) {
    return kCommon ? HWY_MIN(k, kDrawsPerPlane) : k;
  }

  // Not inlined, so that the loop has all the registers.
  template <bool kPrefetch, size_t kProbeLag, class Word, class Store,
            class Probe>
  static HWY_NOINLINE HWY_FLATTEN void RunSteadily(size_t key, size_t end,
                                                   KeyRing& ring, Word* words,
                                                   KeyBatch keys, int k,
                                                   const Store& shared_store,
                                                   const Probe& shared_probe) {
    // Local copies, so that the compiler knows no write to the filter changes
    // them.
    Store store = shared_store;
    Probe probe = shared_probe;
    for (; key < end; key += kStep) {
      HWY_UNROLL(2)
      for (size_t i = 0; kPrefetch && i < kStep; i += 8)
        PrefetchKey(keys, key + i + Source::kKeysAhead);
      store.template operator()<Bundle>(ring, key);
      const size_t probed = key - kProbeLag;
      probe(
          words,
          BlockOffsets<Bundle, Word, Staging, kPrefetch>(
              words, ring.BlocksAt(probed), ring.BlocksAt(key - kPrefetchLag)),
          ring.template DrawsAt<Bundle>(probed), probed, Bounded(k));
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_PIPELINE_INL_H_
