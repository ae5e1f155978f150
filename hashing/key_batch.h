#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace bloomlab {

// A view of keys, either all 64-bit integers or all byte strings. Any
// contiguous range of uint64_t or std::string_view converts to one.
class KeyBatch {
 public:
  KeyBatch() = default;

  template <std::convertible_to<std::span<const uint64_t>> Range>
  KeyBatch(Range&& keys)
      : KeyBatch(std::data(keys), std::size(keys), kIntegers) {}

  template <std::convertible_to<std::span<const std::string_view>> Range>
  KeyBatch(Range&& keys) : KeyBatch(std::data(keys), std::size(keys), kViews) {}

  // For a hash with `takes_string_objects`, which reads them where they lie.
  static KeyBatch OfStringObjects(std::span<const std::string> keys) {
    return {keys.data(), keys.size(), kStringObjects};
  }

  size_t size() const { return size_and_form_ / 4; }
  bool empty() const { return size() == 0; }
  bool has_strings() const { return form() != kIntegers; }
  bool has_string_objects() const { return form() == kStringObjects; }
  const void* data() const { return data_; }

  // Requires !has_strings().
  std::span<const uint64_t> integers() const {
    return {static_cast<const uint64_t*>(data_), size()};
  }
  // Requires has_strings(), and not has_string_objects().
  std::span<const std::string_view> strings() const {
    return {static_cast<const std::string_view*>(data_), size()};
  }

  // Requires has_string_objects().
  std::span<const std::string> string_objects() const {
    return {static_cast<const std::string*>(data_), size()};
  }

  // Up to `count` keys from `first` on. Requires first <= size().
  KeyBatch Slice(size_t first, size_t count) const {
    if (count > size() - first) count = size() - first;
    const size_t key_bytes = form() == kIntegers
                                 ? sizeof(uint64_t)
                                 : (form() == kViews ? sizeof(std::string_view)
                                                     : sizeof(std::string));
    return {static_cast<const char*>(data_) + first * key_bytes, count, form()};
  }

  // Calls visit(key) for each key, as a uint64_t or a std::string_view.
  // Requires !has_string_objects().
  template <class Visit>
  void ForEach(const Visit& visit) const {
    if (has_strings()) {
      for (const std::string_view key : strings()) visit(key);
    } else {
      for (const uint64_t key : integers()) visit(key);
    }
  }

 private:
  enum Form : uint8_t { kIntegers, kViews, kStringObjects };

  KeyBatch(const void* data, size_t size, Form form)
      : data_(data), size_and_form_(4 * size + form) {}

  Form form() const { return static_cast<Form>(size_and_form_ % 4); }

  const void* data_ = nullptr;
  // In one word, so that a batch is passed in registers.
  size_t size_and_form_ = 0;
};

}  // namespace bloomlab
