// Turns a family's hash of one key into a HashFunction for batches.
//
// Hashing a short string costs less than one mispredicted branch on its length.
// So strings are taken a tile at a time, and each tile class by class.

#if defined(BLOOMLAB_HASHING_INTERNAL_BATCHED_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_BATCHED_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_BATCHED_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_BATCHED_INL_H_
#endif

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/internal/string_vectors-inl.h"
#include "bloomlab/hashing/key_batch.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// The lengths of a tile of strings.
class Lengths {
 public:
  static constexpr size_t kTile = 256;
  static constexpr int32_t kLong = 1 << 20;  // Stands for any from there on.

  template <class String>
  HWY_NOINLINE explicit Lengths(std::span<const String> keys)
      : count_(keys.size()) {
    int32_t shortest = kLong;
    int32_t longest = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      const auto length =
          static_cast<int32_t>(std::min<size_t>(keys[i].size(), kLong));
      lengths_[i] = length;
      shortest = std::min(shortest, length);
      longest = std::max(longest, length);
    }
    shortest_ = shortest;
    longest_ = longest;
    hn::StoreU(hn::Set(D(), -1), D(), lengths_ + count_);
  }

  // The indices of the strings with lengths from low to high, valid until the
  // next call.
  HWY_NOINLINE std::span<const int32_t> Select(int32_t low, int32_t high) {
    if (high < shortest_ || low > longest_) return {};
    const D d;
    int32_t* end = selected_;
    auto index = hn::Iota(d, 0);
    for (size_t i = 0, count = count_; i < count; i += hn::Lanes(d)) {
      const auto length = hn::LoadU(d, lengths_ + i);
      const auto chosen =
          hn::AndNot(length > hn::Set(d, high), length > hn::Set(d, low - 1));
      hn::StoreU(hn::Compress(index, chosen), d, end);
      end += hn::CountTrue(d, chosen);
      index += hn::Set(d, static_cast<int32_t>(hn::Lanes(d)));
    }
    return {selected_, end};
  }

 private:
  using D = hn::CappedTag<int32_t, 16>;

  alignas(64) int32_t lengths_[kTile + 16];
  int32_t selected_[kTile + 16];
  size_t count_;
  int32_t shortest_;
  int32_t longest_;
};

template <class Family>
class Batched {
 public:
  explicit Batched(Family hash) : hash_(std::move(hash)) {}

  // A single key skips the set-up of the loops.
  void operator()(KeyBatch keys, uint64_t* values) const {
    if (keys.size() != 1 || keys.has_string_objects())
      return HashAll(keys, values);
    *values = keys.has_strings() ? HashOne(keys.strings()[0])
                                 : hash_(keys.integers()[0]);
  }

 private:
  HWY_NOINLINE uint64_t HashOne(std::string_view key) const {
    return hash_(key);
  }

  HWY_NOINLINE void HashAll(KeyBatch keys,
                            uint64_t* HWY_RESTRICT values) const {
    if (!keys.has_strings())
      return MapLanes(keys.integers().data(), keys.size(), values, hash_);
    if constexpr (Family::kTraits.takes_string_objects) {
      if (keys.has_string_objects())
        return HashStrings(keys.string_objects(), values);
    }
    HashStrings(keys.strings(), values);
  }

  template <class String>
  void HashStrings(std::span<const String> keys,
                   uint64_t* HWY_RESTRICT values) const {
    constexpr size_t kWorthClasses = 32;
    if constexpr (HashesStringVectors<Family>) {
      HashInVectors(keys, values);
    } else if constexpr (std::same_as<String, std::string>) {
      HashInOrder(keys, values);
    } else if (keys.size() < kWorthClasses) {
      for (const std::string_view key : keys) *values++ = hash_(key);
    } else {
      HashByClass(keys, values, std::make_index_sequence<kBounds.size() + 1>());
    }
  }

  // Strings on the heap cost more to fetch out of order than their branches do.
  HWY_FLATTEN void HashInOrder(std::span<const std::string> keys,
                               uint64_t* HWY_RESTRICT values) const {
    constexpr size_t kAhead = 32;
    for (size_t i = 0; i < keys.size(); ++i) {
      PrefetchPast(&keys[i], 4 * kAhead * sizeof(keys[i]));
      PrefetchString(keys[std::min(i + kAhead, keys.size() - 1)]);
      values[i] = hash_(std::string_view(keys[i]));
    }
  }

  template <class String>
  void HashInVectors(std::span<const String> keys,
                     uint64_t* HWY_RESTRICT values) const {
    StringVectors<Family, String> hashes(hash_, keys);
    size_t i = 0;
    for (; i + kLanes <= keys.size(); i += kLanes)
      StoreLanes(hashes.template At<V64>(i), values + i);
    for (; i < keys.size(); ++i) values[i] = hash_(std::string_view(keys[i]));
  }

  static constexpr std::span<const uint32_t> kBounds =
      Family::kTraits.length_classes;
  static constexpr int32_t Low(size_t c) {
    return c == 0 ? 0 : High(c - 1) + 1;
  }
  static constexpr int32_t High(size_t c) {
    return c < kBounds.size() ? static_cast<int32_t>(kBounds[c])
                              : Lengths::kLong;
  }
  // A few classes get a loop each, without the paths for other lengths.
  static constexpr bool kLoopEach = kBounds.size() < 8;

  template <class String, size_t... kClass>
  void HashByClass(std::span<const String> keys, uint64_t* values,
                   std::index_sequence<kClass...> /*classes*/) const {
    while (!keys.empty()) {
      const auto tile = keys.first(std::min(keys.size(), Lengths::kTile));
      const uintptr_t stride = Stride(tile, Lengths::kTile);
      Lengths lengths(tile);
      (HashSelected<kLoopEach ? Low(kClass) : 0,
                    kLoopEach ? High(kClass) : Lengths::kLong>(
           lengths.Select(Low(kClass), High(kClass)), tile.data(), stride,
           values),
       ...);
      keys = keys.subspan(tile.size());
      values += tile.size();
    }
  }

  template <size_t kLow, size_t kHigh, class String>
  HWY_NOINLINE HWY_FLATTEN void HashSelected(
      std::span<const int32_t> selected, const String* keys, uintptr_t stride,
      uint64_t* HWY_RESTRICT values) const {
    for (const int32_t i : selected) {
      const std::string_view key = keys[i];
      if (key.size() < kLow || (kHigh < Lengths::kLong && key.size() > kHigh))
        __builtin_unreachable();
      // The CPU's own prefetcher cannot follow reads in this order.
      PrefetchPast(&keys[i], Lengths::kTile * sizeof(String));
      PrefetchPast(key.data(), stride);
      values[i] = hash_(key);
    }
  }

  Family hash_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_BATCHED_INL_H_
