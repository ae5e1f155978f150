// The keys that Filter's batch calls take.

#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bloomlab/hashing/internal/draws.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

// A number that a uint64_t would not hold whole, so that two could be one key.
template <class T>
concept LossyKey =
    std::floating_point<T> || (std::is_convertible_v<T, uint64_t> &&
                               std::is_scalar_v<T> && sizeof(T) > 8);

// Not a byte or a character: a range of those is one string.
template <class Element, class T = std::remove_cvref_t<Element>>
concept IntegerElement = std::integral<T> && sizeof(T) > 1 && sizeof(T) <= 8 &&
                         (std::same_as<T, std::make_signed_t<T>> ||
                          std::same_as<T, std::make_unsigned_t<T>>);

// Not a temporary std::string, which a view would outlive.
template <class Element>
concept StringElement =
    std::convertible_to<Element, std::string_view> &&
    (std::is_reference_v<Element> || std::is_trivially_copyable_v<Element>);

// Strings as Arrow keeps them: string i is the bytes from offsets[i] up to
// offsets[i + 1]. The offsets must rise, and lie within the bytes.
template <std::integral Offset>
struct PackedStrings {
  std::span<const Offset> offsets;
  const char* bytes;
};
template <class Offsets>
PackedStrings(const Offsets&, const char*)
    -> PackedStrings<std::ranges::range_value_t<Offsets>>;

// A view of any random-access range of integers or of strings: a vector, an
// array, a span or a braced list. A signed integer is sign-extended to 64 bits.
class AnyKeys {
 public:
  AnyKeys(KeyBatch keys) : direct_(keys), size_(keys.size()) {}
  AnyKeys(std::initializer_list<uint64_t> keys) : AnyKeys(KeyBatch(keys)) {}
  AnyKeys(std::initializer_list<std::string_view> keys)
      : AnyKeys(KeyBatch(keys)) {}

  template <std::ranges::random_access_range Range,
            class Element = std::ranges::range_reference_t<const Range>>
    requires IntegerElement<Element> || StringElement<Element>
  AnyKeys(const Range& keys) : size_(std::ranges::size(keys)) {
    if constexpr (std::convertible_to<const Range&, KeyBatch>) {
      direct_ = keys;
    } else if constexpr (std::convertible_to<const Range&,
                                             std::span<const int64_t>>) {
      direct_ = std::span(
          reinterpret_cast<const uint64_t*>(std::ranges::data(keys)), size_);
    } else {
      if constexpr (std::convertible_to<const Range&,
                                        std::span<const std::string>>) {
        direct_ = KeyBatch::OfStringObjects(keys);
      }
      using Key = std::conditional_t<IntegerElement<Element>, uint64_t,
                                     std::string_view>;
      range_ = &keys;
      convert_ = Convert<Range, Key>;
    }
  }

  template <class Offset>
  AnyKeys(const PackedStrings<Offset>& keys)
      : range_(&keys),
        convert_(Convert<PackedStrings<Offset>, std::string_view>),
        size_(std::max<size_t>(keys.offsets.size(), 1) - 1) {}

  size_t size() const { return size_; }

  // Up to `count` keys from `first` on. Requires first <= size().
  AnyKeys Slice(size_t first, size_t count) const {
    AnyKeys slice = *this;
    slice.first_ += first;
    slice.size_ = std::min(count, size_ - first);
    return slice;
  }

  // Passes all the keys to `use` in order, as one KeyBatch or several, in a
  // form that these draws take.
  template <class Use>
  void ForEachBatch(const Draws& draws, const Use& use) const {
    if (convert_ != nullptr &&
        !(direct_.has_string_objects() && draws.takes_string_objects())) {
      return convert_(*this, use);
    }
    use(direct_.Slice(first_, size_));
  }

 private:
  using UseBatch = absl::FunctionRef<void(KeyBatch)>;

  template <class Range, class Key>
  static void Convert(const AnyKeys& keys, UseBatch use) {
    constexpr size_t kRun = 4096;
    const Range& range = *static_cast<const Range*>(keys.range_);
    std::vector<Key> run;
    for (size_t done = 0; done < keys.size_; done += kRun) {
      run.resize(std::min(kRun, keys.size_ - done));
      size_t i = keys.first_ + done;
      for (Key& key : run) key = At(range, i++);
      use(run);
    }
  }

  template <class Range>
  static decltype(auto) At(const Range& range, size_t i) {
    return std::ranges::begin(range)[i];
  }
  template <class Offset>
  static std::string_view At(const PackedStrings<Offset>& range, size_t i) {
    return {range.bytes + range.offsets[i], range.bytes + range.offsets[i + 1]};
  }

  // Keys that kernels read in place, a range and its conversion, or both.
  KeyBatch direct_;
  const void* range_ = nullptr;
  void (*convert_)(const AnyKeys&, UseBatch) = nullptr;
  size_t first_ = 0;
  size_t size_;
};

}  // namespace bloomlab
