// A layout's kernels for single keys under `remix`.

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_KEY_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_KEY_KERNELS_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_KEY_KERNELS_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_KEY_KERNELS_INL_H_
#endif

#include <new>

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/one_key-inl.h"
#include "bloomlab/hashing/families/aes-inl.h"
#include "bloomlab/hashing/families/xxh3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// kCommon promises IsCommon(), which removes the branches on K and the range.
template <class Layout, bool kCommon>
class KeyKernels {
 public:
  static void InsertHash(const Core& core, uint64_t hash) {
    Probe::Insert(Known(core.draws.ranges()), Draw{hash}, core.words);
  }

  static bool LookupHash(const Core& core, uint64_t hash) {
    return Probe::Lookup(Known(core.draws.ranges()), Draw{hash}, core.words);
  }

  static void InsertHashesIfNew(const Core& core, const uint64_t* hashes,
                                std::span<const uint16_t> chosen,
                                bool* is_new) {
    const DrawRanges ranges = Known(core.draws.ranges());
    uint64_t* const words = core.words;
    for (const size_t i : chosen) {
      const Draw draws = {hashes[i]};
      const bool found = Probe::Lookup(ranges, draws, words);
      Probe::Insert(ranges, draws, words);
      is_new[i] = !found;
    }
  }

  // The compiler makes the key's mask once, outside the loop.
  static void LookupHashInEach(uint64_t hash, int k,
                               std::span<const Site> sites,
                               bool* HWY_RESTRICT found) {
    HWY_UNROLL(4)
    for (const auto [words, range] : sites)
      *found++ = Probe::Lookup(Known({range, range, k}), Draw{hash}, words);
  }

  static void Fuse(Core& core) {
    FuseWith<Aes>(core);
    FuseWith<Xxh3>(core);
  }

 private:
  using Probe = OneKey<Layout>;
  using Draw = Remix<uint64_t>;

  static HWY_INLINE DrawRanges Known(DrawRanges ranges) {
    if constexpr (kCommon) {
      if (ranges.blocks > kNarrowRange) __builtin_unreachable();
      ranges.k = HWY_MIN(ranges.k, kDrawsPerPlane);
    }
    return ranges;
  }

  template <class Family, class Key>
  struct Fused {
    static HWY_INLINE const Family& HashIn(const Core& core) {
      return *std::launder(reinterpret_cast<const Family*>(core.fused_hash));
    }
    static HWY_FLATTEN void Insert(const Core& core, Key key) {
      const auto draws = DrawsOf(HashIn(core), key);
      Probe::Insert(Known(core.draws.ranges()), draws, core.words);
    }
    static HWY_FLATTEN bool Lookup(const Core& core, Key key) {
      const auto draws = DrawsOf(HashIn(core), key);
      return Probe::Lookup(Known(core.draws.ranges()), draws, core.words);
    }
    static uint64_t Hash(const Core& core, Key key) {
      return HashIn(core)(key);
    }
    static constexpr KeyCalls<Key> kCalls = {Insert, Lookup, Hash};
  };

  template <class Family>
  static void FuseWith(Core& core) {
    static_assert(sizeof(Family) <= sizeof(core.fused_hash) &&
                  std::is_trivially_copyable_v<Family>);
    if (!core.draws.HashIs(Family::kTraits.name)) return;
    new (core.fused_hash) Family(core.draws.seed());
    core.integer = Fused<Family, uint64_t>::kCalls;
    core.string = Fused<Family, std::string_view>::kCalls;
  }
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_KEY_KERNELS_INL_H_
