// The kernels of every layout with blocks: which source of draws feeds the
// pipeline, and what the layout does at its end.

#if defined(BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
#undef BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
#endif

#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/pipeline-inl.h"
#include "bloomlab/hashing/families/xxh3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Layout>
class BlockedKernels {
 public:
  static void Insert(const Draws& draws, KeyBatch keys, uint64_t* words) {
    RunFastest(draws, keys, words,
               [words]<class Some>(const auto& offsets, const Some& some,
                                   size_t /*key*/, int k) HWY_ATTR {
                 if constexpr (OneLane<typename Some::Value>) {
                   Layout::InsertOne(words + offsets[0], some, k);
                 } else {
                   Layout::Insert(words, offsets, some, k);
                 }
               });
  }

  static void Lookup(const Draws& draws, KeyBatch keys, const uint64_t* words,
                     bool* found) {
    RunFastest(draws, keys, words,
               [words, found]<class Some>(const auto& offsets, const Some& some,
                                          size_t key, int k) HWY_ATTR {
                 if constexpr (OneLane<typename Some::Value>) {
                   found[key] = Layout::LookupOne(words + offsets[0], some, k);
                 } else {
                   Layout::Lookup(words, offsets, some, k, found + key);
                 }
               });
  }

  static void Visit(const Draws& draws, KeyBatch keys, const uint64_t* words,
                    WordVisitor visitor) {
    Run(draws, keys, words,
        [visitor]<class Some>(const auto& offsets, const Some& some, size_t key,
                              int k) HWY_ATTR {
          HWY_UNROLL(1)
          for (size_t i = 0; i < kWidth<typename Some::Value>; ++i)
            VisitKey(offsets[i], some.Key(i), key + i, k, visitor);
        });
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

#endif  // BLOOMLAB_FILTERS_BLOCKED_KERNELS_INL_H_
