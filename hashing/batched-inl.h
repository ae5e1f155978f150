// Turns a family's hash of one key into a HashFunction for batches.

#if defined(BLOOMLAB_HASHING_BATCHED_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_BATCHED_INL_H_
#undef BLOOMLAB_HASHING_BATCHED_INL_H_
#else
#define BLOOMLAB_HASHING_BATCHED_INL_H_
#endif

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "bloomlab/hashing/key_batch.h"
#include "bloomlab/hashing/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

inline constexpr size_t kLengthTile = 256;

// Lists the indices of up to kLengthTile keys class by class. Returns false,
// and lists nothing, if all are of one class.
HWY_NOINLINE inline bool OrderByLength(std::span<const std::string_view> keys,
                                       std::span<const uint32_t> classes,
                                       int32_t* order) {
  const hn::CappedTag<int32_t, 16> d;
  constexpr int32_t kLong = 1 << 20;
  HWY_ALIGN int32_t lengths[kLengthTile + 16];
  int32_t shortest = kLong;
  int32_t longest = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    lengths[i] = static_cast<int32_t>(std::min<size_t>(keys[i].size(), kLong));
    shortest = std::min(shortest, lengths[i]);
    longest = std::max(longest, lengths[i]);
  }
  hn::StoreU(hn::Set(d, -1), d, lengths + keys.size());

  const auto* bound =
      std::lower_bound(classes.data(), classes.data() + classes.size(),
                       static_cast<uint32_t>(shortest));
  for (int32_t done = -1; done < longest; ++bound) {
    const int32_t upto = bound == classes.data() + classes.size()
                             ? kLong
                             : static_cast<int32_t>(*bound);
    if (done < 0 && upto >= longest) return false;
    auto index = hn::Iota(d, 0);
    for (size_t i = 0; i < keys.size(); i += hn::Lanes(d)) {
      const auto length = hn::Load(d, lengths + i);
      const auto in_class =
          hn::AndNot(length > hn::Set(d, upto), length > hn::Set(d, done));
      hn::StoreU(hn::Compress(index, in_class), d, order);
      order += hn::CountTrue(d, in_class);
      index += hn::Set(d, static_cast<int32_t>(hn::Lanes(d)));
    }
    done = upto;
  }
  return true;
}

template <class Family>
class Batched {
 public:
  explicit Batched(Family hash) : hash_(std::move(hash)) {}

  HWY_FLATTEN void operator()(KeyBatch keys,
                              uint64_t* HWY_RESTRICT values) const {
    if (!keys.has_strings()) {
      MapLanes(keys.integers().data(), keys.size(), values, hash_);
      return;
    }
    for (size_t first = 0; first < keys.size(); first += kLengthTile) {
      HashStrings(keys.Slice(first, kLengthTile).strings(), values + first);
    }
  }

 private:
  void HashStrings(std::span<const std::string_view> keys,
                   uint64_t* HWY_RESTRICT values) const {
    constexpr size_t kWorthOrdering = 32;
    int32_t order[kLengthTile + 16];
    if (keys.size() >= kWorthOrdering &&
        OrderByLength(keys, Family::kTraits.length_classes, order)) {
      for (const int32_t i : std::span(order, keys.size())) {
        values[i] = hash_(keys[i]);
      }
    } else {
      for (size_t i = 0; i < keys.size(); ++i) values[i] = hash_(keys[i]);
    }
  }

  Family hash_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_BATCHED_INL_H_
