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
#include <array>
#include <string_view>

#include "bloomlab/hashing/internal/lanes-inl.h"

#if BLOOMLAB_HAS_BYTE_PERMUTE
HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// A vector holds a block from each string of one half: strings 0 to 3, or 4
// to 7.
class StringBlocks {
 public:
  // Each read also prefetches what lies `ahead` bytes on.
  HWY_INLINE StringBlocks(const std::string_view* keys, uintptr_t ahead)
      : keys_(keys), ahead_(ahead) {}

  // Each as a block.
  HWY_INLINE V64 Sizes(size_t half) const {
    const V64 views =
        LoadLanes<V64>(reinterpret_cast<const uint64_t*>(keys_ + 4 * half));
    // Standard libraries differ in this.
    const bool size_is_first =
        std::bit_cast<std::array<uint64_t, 2>>(std::string_view("1"))[0] == 1;
    return size_is_first ? hn::InterleaveLower(D64(), views, Splat<V64>(0))
                         : hn::InterleaveUpper(D64(), views, Splat<V64>(0));
  }

  // Calls visit(half, blocks), with the strings padded with zeros to one
  // length.
  template <class Visit>
  HWY_INLINE void VisitFromTheEnd(const Visit& visit) const {
    const auto visit_stripes = [&](const auto& stripe_of) HWY_ATTR {
      VisitStripes(0, stripe_of, visit);
      VisitStripes(1, stripe_of, visit);
    };
    const V64 longer = hn::Max(Sizes(0), Sizes(1));
    if (HWY_LIKELY(hn::AllFalse(D64(), longer > Splat<V64>(kStripe)))) {
      return visit_stripes([](std::string_view key) { return key; });
    }
    for (size_t n = (hn::ReduceMax(D64(), longer) - 1) / kStripe + 1;
         n-- > 0;) {
      visit_stripes([at = n * kStripe](std::string_view key) {
        return key.substr(std::min(at, key.size()), kStripe);
      });
    }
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

  // The even blocks of a and b, or the odd ones.
  static HWY_INLINE V64 EveryOther(V64 a, V64 b, uint64_t parity) {
    static constexpr uint64_t kEven[] = {0, 1, 4, 5, 8, 9, 12, 13};
    const V64 lanes = LoadLanes<V64>(kEven) + Splat<V64>(2 * parity);
    return hn::TwoTablesLookupLanes(D64(), a, b,
                                    hn::IndicesFromVec(D64(), lanes));
  }

  template <class StripeOf, class Visit>
  HWY_INLINE void VisitStripes(size_t half, const StripeOf& stripe_of,
                               const Visit& visit) const {
    const auto read = [&](size_t i) HWY_ATTR {
      return Read(stripe_of(keys_[4 * half + i]));
    };
    const V64 stripes[] = {read(0), read(1), read(2), read(3)};
    HWY_UNROLL(4)
    for (int block = 3; block >= 0; --block) {
      visit(half, EveryOther(EveryOther(stripes[0], stripes[1], block % 2),
                             EveryOther(stripes[2], stripes[3], block % 2),
                             block / 2));
    }
  }

  const std::string_view* keys_;
  uintptr_t ahead_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif  // BLOOMLAB_HASHING_INTERNAL_STRING_BLOCKS_INL_H_
