// Reads eight strings side by side, 16 bytes at a time, with no branch on any
// length up to 64.

#if defined(BLOOMLAB_HASHING_INTERNAL_STRING_BLOCKS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_STRING_BLOCKS_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_STRING_BLOCKS_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_STRING_BLOCKS_INL_H_
#endif

#include <algorithm>
#include <string_view>

#include "bloomlab/hashing/internal/last_block-inl.h"

#if BLOOMLAB_HAS_BYTE_PERMUTE
HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// A vector holds a block from each string of one half: strings 0 to 3, or 4
// to 7.
template <class String>
class StringBlocks {
 public:
  // Each read also prefetches what lies `ahead` bytes on.
  HWY_INLINE StringBlocks(const String* keys, uintptr_t ahead)
      : keys_(keys), ahead_(ahead) {}

  // Each as a block.
  HWY_INLINE V64 Sizes(size_t half) const {
    const String* const four = keys_ + 4 * half;
    const auto* words = reinterpret_cast<const uint8_t*>(four);
    const hn::Repartition<uint8_t, D64> d8;
    const auto load = [&](size_t i) HWY_ATTR {
      return BitCast(D64(), hn::LoadU(d8, words + i * sizeof(V64)));
    };
#ifdef __GLIBCXX__
    // In libstdc++ a view starts with its size; a string has it second of four.
    if constexpr (std::same_as<String, std::string_view>) {
      return hn::InterleaveLower(D64(), load(0), Splat<V64>(0));
    } else if constexpr (sizeof(String) == 32) {
      return hn::InterleaveUpper(D64(), EveryOther(load(0), load(1), 0),
                                 Splat<V64>(0));
    }
#endif
    const uint64_t sizes[] = {four[0].size(), 0, four[1].size(), 0,
                              four[2].size(), 0, four[3].size(), 0};
    return LoadLanes<V64>(sizes);
  }

  // Calls visit(half, blocks, whether they are the strings' last), with the
  // strings padded with zeros to one length.
  template <class Visit>
  HWY_INLINE void VisitFromTheEnd(const Visit& visit) const {
    const V64 longer = hn::Max(Sizes(0), Sizes(1));
    const auto all_within = [longer](size_t size) HWY_ATTR {
      return hn::AllFalse(D64(), longer > Splat<V64>(size));
    };
    if (all_within(16)) {
      visit(0, ShortStrings(0), true);
      return visit(1, ShortStrings(1), true);
    }
    const auto visit_stripes = [&](const auto& stripe_of, bool is_last)
                                   HWY_ATTR {
                                     VisitStripes(0, stripe_of, is_last, visit);
                                     VisitStripes(1, stripe_of, is_last, visit);
                                   };
    if (HWY_LIKELY(all_within(kStripe)))
      return visit_stripes([](std::string_view key) { return key; }, true);
    const auto stripe_at = [](size_t at) {
      return [at](std::string_view key) {
        const size_t skipped = std::min(at, key.size());
        return std::string_view(key.data() + skipped,
                                std::min(key.size() - skipped, kStripe));
      };
    };
    size_t at = (hn::ReduceMax(D64(), longer) - 1) / kStripe * kStripe;
    visit_stripes(stripe_at(at), true);
    while (at != 0) visit_stripes(stripe_at(at -= kStripe), false);
  }

 private:
  static constexpr size_t kStripe = sizeof(V64);

  HWY_INLINE V64 Read(std::string_view stripe) const {
    if (stripe.size() > kStripe) __builtin_unreachable();
    PrefetchPast(stripe.data(), ahead_);
    const hn::Repartition<uint8_t, D64> d8;
    return BitCast(
        D64(), hn::LoadN(d8, reinterpret_cast<const uint8_t*>(stripe.data()),
                         stripe.size()));
  }

  // For strings of at most 16 bytes.
  HWY_INLINE V64 ShortStrings(size_t half) const {
    const auto read = [&](size_t i) HWY_ATTR {
      const String& key = keys_[4 * half + i];
      // A short std::string holds its bytes, and is prefetched already.
      if (sizeof(String) == 16) PrefetchPast(key.data(), ahead_);
      return LastBlock(key.data(), key.size(), 0);
    };
    const hn::Half<D64> two;
    return hn::Combine(D64(), hn::Combine(two, read(3), read(2)),
                       hn::Combine(two, read(1), read(0)));
  }

  // The even blocks of a and b, or the odd ones.
  static HWY_INLINE V64 EveryOther(V64 a, V64 b, uint64_t parity) {
    static constexpr uint64_t kEven[] = {0, 1, 4, 5, 8, 9, 12, 13};
    const V64 lanes = LoadLanes<V64>(kEven) + Splat<V64>(2 * parity);
    return hn::TwoTablesLookupLanes(D64(), a, b,
                                    hn::IndicesFromVec(D64(), lanes));
  }

  template <class StripeOf, class Visit>
  HWY_INLINE void VisitStripes(size_t half, const StripeOf& stripe_of,
                               bool is_last, const Visit& visit) const {
    const auto read = [&](size_t i) HWY_ATTR {
      return Read(stripe_of(keys_[4 * half + i]));
    };
    const V64 stripes[] = {read(0), read(1), read(2), read(3)};
    HWY_UNROLL(4)
    for (int block = 3; block >= 0; --block) {
      visit(
          half,
          EveryOther(EveryOther(stripes[0], stripes[1], block % 2),
                     EveryOther(stripes[2], stripes[3], block % 2), block / 2),
          is_last && block == 3);
    }
  }

  const String* keys_;
  uintptr_t ahead_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif  // BLOOMLAB_HASHING_INTERNAL_STRING_BLOCKS_INL_H_
