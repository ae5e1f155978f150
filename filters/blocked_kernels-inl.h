// The kernels of every layout with blocks.
//
// Keys pass through a ring in three steps, all in one loop: some are hashed,
// earlier ones have their blocks prefetched, and still earlier ones probe the
// filter. So the prefetches never pause, and hashing fills the time spent
// waiting for memory.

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
      return [this, drawn, slot]<Vector V>(size_t i)
                 HWY_ATTR { PutBlocks(slot + i, LoadLanes<V>(drawn + i)); };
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

// Calls probe<V>(ring, key, k) for all keys, a V of them at a time. kCommon
// promises IsCommon().
template <class Layout, class Source, bool kCommon, class Probe>
HWY_NOINLINE HWY_FLATTEN void RunPipeline(const Draws& draws, KeyBatch keys,
                                          const uint64_t* words,
                                          const Probe probe) {
  // With kCommon these change nothing, but let the compiler drop the branches.
  const int k =
      kCommon ? HWY_MIN(draws.ranges().k, kDrawsPerPlane) : draws.ranges().k;
  const uint64_t blocks = kCommon ? HWY_MIN(draws.ranges().blocks, kNarrowRange)
                                  : draws.ranges().blocks;

  // How far each step is behind the hashing, in keys. A prefetch that waits for
  // its address holds up those behind it.
  constexpr size_t kPrefetchLag = 32;
  const bool prefetch = blocks * Layout::kTraits.block_bits > kFitsL2Bits;
  const size_t probe_lag = prefetch ? 128 : 64;
  constexpr size_t kKeysAhead = 1024;
  constexpr size_t kStep = kWidth<Bundle>;

  Source source(draws);
  Ring<Layout, Source::kHasHash> ring;
  for (size_t first = 0; first < keys.size();) {
    const size_t count = source.Start(keys.Slice(first, keys.size()));
    const auto store = ring.Begin(source, first, blocks, k);
    const size_t whole = count / kStep * kStep;
    size_t i = 0;
    for (; i < whole && first + i < probe_lag; i += kLanes) {
      store.template operator()<V64>(i);
      if (prefetch && i >= kPrefetchLag)
        PrefetchWords<kLanes>(words, ring.OffsetsAt(i - kPrefetchLag));
    }
    // Two loops, since a branch in one would cost a third of its speed.
    const auto steady = [&]<bool kPrefetch>() HWY_ATTR {
      for (; i < whole; i += kStep) {
        const size_t key = first + i;
        const uint64_t* offsets = ring.OffsetsAt(key - kPrefetchLag);
        if constexpr (kPrefetch) PrefetchKeys<kStep>(keys, key + kKeysAhead);

        if constexpr (kPrefetch) PrefetchWords<kStep / 2>(words, offsets);
        store.template operator()<Bundle>(i);
        if constexpr (kPrefetch)
          PrefetchWords<kStep / 2>(words, offsets + kStep / 2);
        probe.template operator()<Bundle>(ring, key - probe_lag, k);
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

  const auto behind = [whole = keys.size() / kStep * kStep](size_t lag) {
    return whole - std::min(whole, lag);
  };
  for (size_t key = behind(kPrefetchLag); prefetch && key < keys.size();
       ++key) {
    PrefetchWords<1>(words, ring.OffsetsAt(key));
  }
  size_t key = behind(probe_lag);
  for (; key + kLanes <= keys.size(); key += kLanes)
    probe.template operator()<V64>(ring, key, k);
  for (; key < keys.size(); ++key)
    probe.template operator()<uint64_t>(ring, key, k);
}

template <class Layout>
class BlockedKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    RunFastest(draws, keys, words,
               [words]<Lanes V>(const auto& ring, size_t key, int k) HWY_ATTR {
                 if constexpr (OneLane<V>) {
                   Layout::InsertOne(words + *ring.OffsetsAt(key),
                                     ring.template DrawsAt<V>(key), k);
                 } else {
                   Layout::Insert(words, ring.OffsetsAt(key),
                                  ring.template DrawsAt<V>(key), k);
                 }
               });
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    RunFastest(
        draws, keys, words,
        [words, found]<Lanes V>(const auto& ring, size_t key, int k) HWY_ATTR {
          if constexpr (OneLane<V>) {
            found[key] = Layout::LookupOne(words + *ring.OffsetsAt(key),
                                           ring.template DrawsAt<V>(key), k);
          } else {
            Layout::Lookup(words, ring.OffsetsAt(key),
                           ring.template DrawsAt<V>(key), k, found + key);
          }
        });
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    Run(draws, keys, words,
        [visitor]<Lanes V>(const auto& ring, size_t key, int k)
            HWY_ATTR { VisitKeys(ring, key, key + kWidth<V>, k, visitor); });
  }

 private:
  // A stepwise source fills the ring a tile at a time, so its tile and the keys
  // that wait to probe must fit in it together.
  using Stepwise = StepwiseSource<128>;
  using Hashed = RemixSource<1024>;

  template <class Probe>
  static HWY_INLINE void Run(const Draws& draws, KeyBatch keys,
                             const uint64_t* words, const Probe& probe) {
    if (draws.strategy().scheme == Scheme::kRemix) {
      RunPipeline<Layout, Hashed, false>(draws, keys, words, probe);
    } else {
      RunPipeline<Layout, Stepwise, false>(draws, keys, words, probe);
    }
  }

  template <class Probe>
  static HWY_INLINE void RunFastest(const Draws& draws, KeyBatch keys,
                                    const uint64_t* words, const Probe& probe) {
    // The x86 targets below AVX2 are too rare to earn their compile time.
    if constexpr (!HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX2) {
      if (draws.strategy().scheme == Scheme::kRemix &&
          IsCommon(draws.ranges())) {
        if (draws.is_whole_xxh3() && !keys.has_strings()) {
          return RunPipeline<Layout, RemixSource<256, Xxh3>, true>(
              draws, keys, words, probe);
        }
        return RunPipeline<Layout, Hashed, true>(draws, keys, words, probe);
      }
    }
    Run(draws, keys, words, probe);
  }

  // Inserts each key into an empty block, and reports the words that it set.
  template <class Ring>
  static HWY_NOINLINE void VisitKeys(const Ring& ring, size_t key, size_t end,
                                     int k, WordVisitor visitor) {
    for (; key < end; ++key) {
      alignas(64) uint64_t block[Layout::kTraits.block_bits / 64] = {};
      KeepInMemory(block);
      Layout::InsertOne(block, ring.template DrawsAt<uint64_t>(key), k);
      KeepInMemory(block);
      for (size_t w = 0; w < std::size(block); ++w) {
        if (block[w] != 0) visitor(key, *ring.OffsetsAt(key) + w, block[w]);
      }
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
