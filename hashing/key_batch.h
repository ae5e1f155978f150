#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace bloomlab {

// A view of keys, either all 64-bit integers or all byte strings. Any
// contiguous range of uint64_t or std::string_view converts to one.
class KeyBatch {
 public:
  KeyBatch() = default;

  template <std::convertible_to<std::span<const uint64_t>> Range>
  KeyBatch(Range&& keys) : KeyBatch(std::data(keys), std::size(keys), false) {}

  template <std::convertible_to<std::span<const std::string_view>> Range>
  KeyBatch(Range&& keys) : KeyBatch(std::data(keys), std::size(keys), true) {}

  size_t size() const { return size_and_type_ / 2; }
  bool empty() const { return size() == 0; }
  bool has_strings() const { return size_and_type_ % 2 == 1; }

  // Requires !has_strings().
  std::span<const uint64_t> integers() const {
    return {static_cast<const uint64_t*>(data_), size()};
  }
  // Requires has_strings().
  std::span<const std::string_view> strings() const {
    return {static_cast<const std::string_view*>(data_), size()};
  }

  // Up to `count` keys from `first` on. Requires first <= size().
  KeyBatch Slice(size_t first, size_t count) const {
    if (count > size() - first) count = size() - first;
    return has_strings() ? KeyBatch(strings().subspan(first, count))
                         : KeyBatch(integers().subspan(first, count));
  }

  // Calls visit(key) for each key, as a uint64_t or a std::string_view.
  template <class Visit>
  void ForEach(const Visit& visit) const {
    if (has_strings()) {
      for (const std::string_view key : strings()) visit(key);
    } else {
      for (const uint64_t key : integers()) visit(key);
    }
  }

 private:
  KeyBatch(const void* data, size_t size, bool has_strings)
      : data_(data), size_and_type_(2 * size + (has_strings ? 1 : 0)) {}

  const void* data_ = nullptr;
  // In one word, so that a batch is passed in registers.
  size_t size_and_type_ = 0;
};

}  // namespace bloomlab
