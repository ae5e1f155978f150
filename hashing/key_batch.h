#ifndef BLOOMLAB_HASHING_KEY_BATCH_H_
#define BLOOMLAB_HASHING_KEY_BATCH_H_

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
  KeyBatch(Range&& keys)  // NOLINT: implicit, like the span that it is.
      : KeyBatch(std::data(keys), std::size(keys), false) {}

  template <std::convertible_to<std::span<const std::string_view>> Range>
  KeyBatch(Range&& keys)  // NOLINT
      : KeyBatch(std::data(keys), std::size(keys), true) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool has_strings() const { return has_strings_; }

  // Requires !has_strings().
  std::span<const uint64_t> integers() const {
    return {static_cast<const uint64_t*>(data_), size_};
  }
  // Requires has_strings().
  std::span<const std::string_view> strings() const {
    return {static_cast<const std::string_view*>(data_), size_};
  }

  // Up to `count` keys from `first` on. Requires first <= size().
  KeyBatch Slice(size_t first, size_t count) const {
    if (count > size_ - first) count = size_ - first;
    return has_strings_ ? KeyBatch(strings().subspan(first, count))
                        : KeyBatch(integers().subspan(first, count));
  }

 private:
  KeyBatch(const void* data, size_t size, bool has_strings)
      : data_(data), size_(size), has_strings_(has_strings) {}

  const void* data_ = nullptr;
  size_t size_ = 0;
  bool has_strings_ = false;
};

}  // namespace bloomlab

#endif  // BLOOMLAB_HASHING_KEY_BATCH_H_
