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
      using Key = std::conditional_t<IntegerElement<Element>, uint64_t,
                                     std::string_view>;
      range_ = &keys;
      convert_ = Convert<Range, Key>;
    }
  }

  size_t size() const { return size_; }

  // Up to `count` keys from `first` on. Requires first <= size().
  AnyKeys Slice(size_t first, size_t count) const {
    AnyKeys slice = *this;
    slice.first_ += first;
    slice.size_ = std::min(count, size_ - first);
    return slice;
  }

  // Passes all the keys to `use` in order, as one KeyBatch or several.
  template <class Use>
  void ForEachBatch(const Use& use) const {
    if (convert_ != nullptr) return convert_(*this, use);
    use(direct_.Slice(first_, size_));
  }

 private:
  using UseBatch = absl::FunctionRef<void(KeyBatch)>;

  template <class Range, class Key>
  static void Convert(const AnyKeys& keys, UseBatch use) {
    constexpr size_t kRun = 4096;
    const auto begin =
        std::ranges::begin(*static_cast<const Range*>(keys.range_)) +
        keys.first_;
    std::vector<Key> run;
    for (size_t done = 0; done < keys.size_; done += kRun) {
      run.resize(std::min(kRun, keys.size_ - done));
      std::ranges::copy_n(begin + done, run.size(), run.begin());
      use(run);
    }
  }

  // Either keys that kernels read in place, or a range and its conversion.
  KeyBatch direct_;
  const void* range_ = nullptr;
  void (*convert_)(const AnyKeys&, UseBatch) = nullptr;
  size_t first_ = 0;
  size_t size_;
};

}  // namespace bloomlab
