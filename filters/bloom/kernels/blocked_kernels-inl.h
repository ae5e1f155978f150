// The kernels of every layout with blocks: which source of draws feeds the
// pipeline, and what the layout does at its end.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCKED_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCKED_KERNELS_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCKED_KERNELS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCKED_KERNELS_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/pipeline-inl.h"
#include "bloomlab/hashing/families/aes-inl.h"
#include "bloomlab/hashing/internal/family.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Layout>
class BlockedKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    RunFastest(draws, keys, words, InsertProbe());
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    RunFastest(draws, keys, words, LookupProbe{found});
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    Run(draws, keys, words,
        [visitor]<class Some>(const uint64_t* /*words*/, const auto& offsets,
                              const Some& some, size_t key, int k) HWY_ATTR {
          HWY_UNROLL(1)
          for (size_t i = 0; i < kWidth<typename Some::Value>; ++i)
            VisitKey(offsets[i], some.Key(i), key + i, k, visitor);
        });
  }

 private:
  // What the pipeline does with some keys. From(key) is the probe for the part
  // of a batch that starts at that key.
  struct InsertProbe {
    template <class Offsets, class Some>
    HWY_INLINE void operator()(uint64_t* words, const Offsets& offsets,
                               const Some& some, size_t /*key*/, int k) const {
      if constexpr (OneLane<typename Some::Value>) {
        Layout::InsertOne(words + offsets[0], some, k);
      } else {
        Layout::Insert(words, offsets, some, k);
      }
    }
    InsertProbe From(size_t /*key*/) const { return {}; }
  };

  struct LookupProbe {
    bool* found;

    template <class Offsets, class Some>
    HWY_INLINE void operator()(const uint64_t* words, const Offsets& offsets,
                               const Some& some, size_t key, int k) const {
      if constexpr (OneLane<typename Some::Value>) {
        found[key] = Layout::LookupOne(words + offsets[0], some, k);
      } else {
        Layout::Lookup(words, offsets, some, k, found + key);
      }
    }
    LookupProbe From(size_t key) const { return {found + key}; }
  };

  // A stepwise source fills the ring a tile at a time, so its tile and the keys
  // that wait to probe must fit in it together.
  using Stepwise = StepwiseSource<128>;
  using Hashed = RemixSource<1024>;

  // `rest` are the arguments of Pipeline::Run().
  template <class... Rest>
  static HWY_INLINE void Run(const Draws& draws, const Rest&... rest) {
    if (draws.strategy().scheme == Scheme::kRemix) {
      Pipeline<Layout, Hashed, false>::Run(draws, rest...);
    } else {
      Pipeline<Layout, Stepwise, false>::Run(draws, rest...);
    }
  }

  template <class... Rest>
  static HWY_INLINE void RunFastest(const Draws& draws, KeyBatch keys,
                                    const Rest&... rest) {
    // x86 targets below AVX2 are rare, so they get only the general kernel.
    if constexpr (!HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX2) {
      if (draws.strategy().scheme == Scheme::kRemix &&
          IsCommon(draws.ranges())) {
        return RunCommon(typename Layout::FusedHashes(), draws, keys, rest...);
      }
    }
    Run(draws, keys, rest...);
  }

  template <class Family, class... Others, class Word, class Probe>
  static HWY_INLINE void RunCommon(TypeList<Family, Others...> /*fused*/,
                                   const Draws& draws, KeyBatch keys,
                                   Word* words, const Probe& probe) {
    const auto run = [&]<class Source>(KeyBatch some) HWY_ATTR {
      Pipeline<Layout, Source, true>::Run(draws, some, words, probe);
    };
    if (!draws.HashIs(Family::kTraits.name)) {
      if constexpr (sizeof...(Others) != 0)
        return RunCommon(TypeList<Others...>(), draws, keys, words, probe);
    } else if (!keys.has_strings()) {
#if HWY_TARGET == HWY_AVX2
      if constexpr (std::same_as<Family, Aes>) {
        if (WideAes::RunsHere())
          return run.template operator()<RemixSource<256, WideAes>>(keys);
      }
#endif
      return run.template operator()<RemixSource<256, Family>>(keys);
    } else if constexpr (HashesStringVectors<Family>) {
      // For strings, fusing pays only where the probes wait long.
      constexpr uint64_t kWaitsAboveBits = 8 * (uint64_t{3} << 20);
      if (draws.ranges().blocks * Layout::kTraits.block_bits >
          kWaitsAboveBits) {
        const KeyBatch bundles =
            keys.Slice(0, keys.size() / kWidth<Bundle> * kWidth<Bundle>);
        if (keys.has_string_objects()) {
          run.template operator()<StringSource<Family, std::string>>(bundles);
        } else {
          run.template operator()<StringSource<Family, std::string_view>>(
              bundles);
        }
        return Pipeline<Layout, Hashed, true>::Run(
            draws, keys.Slice(bundles.size(), keys.size()), words,
            probe.From(bundles.size()));
      }
    }
    run.template operator()<Hashed>(keys);
  }

  // Inserts the key into an empty block, and reports the words that it set.
  template <class OfKey>
  static HWY_NOINLINE void VisitKey(uint64_t offset, OfKey draws, size_t key,
                                    int k, WordVisitor visitor) {
    alignas(64) uint64_t block[Layout::kTraits.block_bits / 64] = {};
    KeepInMemory(block);
    Layout::InsertOne(block, draws, k);
    KeepInMemory(block);
    for (size_t w = 0; w < std::size(block); ++w) {
      if (block[w] != 0) visitor(key, offset + w, block[w]);
    }
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_BLOCKED_KERNELS_INL_H_
