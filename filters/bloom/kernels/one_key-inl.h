// Probes for one key under `remix`, in any layout: for TypedFilter, and for
// Filter's one-key calls.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_ONE_KEY_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_ONE_KEY_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_ONE_KEY_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_ONE_KEY_INL_H_
#endif

#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/families/aes-inl.h"
#include "bloomlab/hashing/internal/draws.h"
#include "bloomlab/hashing/internal/remix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Family, class Key>
HWY_INLINE Remix<uint64_t> DrawsOf(const Family& hash, Key key) {
  return {hash(key)};
}

#if BLOOMLAB_HAS_AES && BLOOMLAB_HWY_AT_LEAST(1, 2)
// AES leaves the hash in a vector register, from which the mask is made
// directly.
struct RemixInVector : Remix<uint64_t> {
  AesState state;

  HWY_INLINE AesState InFirstLane() const { return state; }
  template <class D32>
  HWY_INLINE hn::Vec<D32> LowHalfInEachLane(D32 d) const {
    return hn::BroadcastLane<0>(hn::ResizeBitCast(d, state));
  }
};

template <class Key>
HWY_INLINE RemixInVector DrawsOf(const Aes& hash, Key key) {
  const AesState state = hash.StateOf(key);
  return {{LowWord(state)}, state};
}
#endif

template <class Layout>
class OneKey {
 public:
  template <std::derived_from<Remix<uint64_t>> Draws>
  static HWY_INLINE void Insert(DrawRanges ranges, Draws draws,
                                uint64_t* words) {
    if constexpr (kBlockWords != 0) {
      uint64_t* const block = words + draws.Block(ranges.blocks) * kBlockWords;
      // From a vector the address comes late, and the read of the block would
      // queue behind earlier writes. This saves a fifth beyond L2.
      if constexpr (!std::same_as<Draws, Remix<uint64_t>>) hwy::Prefetch(block);
      Layout::InsertOne(block, draws, ranges.k);
    } else {
      for (int j = 0; j < ranges.k; ++j) {
        const uint64_t bit = Bit(draws, j, ranges.positions);
        words[bit / 64] |= OneHot(bit);
      }
    }
  }

  template <std::derived_from<Remix<uint64_t>> Draws>
  static HWY_INLINE bool Lookup(DrawRanges ranges, Draws draws,
                                const uint64_t* words) {
    if constexpr (kBlockWords != 0) {
      return Layout::LookupOne(words + draws.Block(ranges.blocks) * kBlockWords,
                               draws, ranges.k);
    } else {
      // One branch per four probes: an absent key seldom passes all four, so it
      // is predicted. A branch per probe would be mispredicted half the time.
      uint64_t all_set = 1;
      for (int j = 0; j < ranges.k; ++j) {
        const uint64_t bit = Bit(draws, j, ranges.positions);
        all_set &= words[bit / 64] >> (bit % 64);
        if (j % 4 == 3 && j + 1 < ranges.k && all_set == 0) return false;
      }
      return all_set != 0;
    }
  }

 private:
  static constexpr int kBlockWords = Layout::kTraits.block_bits / 64;

  static HWY_INLINE uint64_t Bit(Remix<uint64_t> draws, int j, uint64_t range) {
    return Layout::FirstBit(j, range) + draws.Draw(j, range);
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_ONE_KEY_INL_H_
