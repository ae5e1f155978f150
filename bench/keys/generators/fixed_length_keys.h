// Random byte strings of one length, for timing hashes against key length.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "bloomlab/bench/keys/generators/key_shapes.h"
#include "bloomlab/bench/keys/key_source.h"

namespace bloomlab {

class FixedLengthKeys final : public KeySource {
 public:
  // The first four bytes are a bijection of the key's number.
  static constexpr size_t kMinBytes = 4;
  static constexpr size_t kMaxBytes = 1 << 14;

  explicit FixedLengthKeys(size_t num_bytes) : num_bytes_(num_bytes) {}

  std::string name() const override {
    return "bytes-" + std::to_string(num_bytes_);
  }
  bool has_strings() const override { return true; }
  uint64_t capacity() const override { return uint64_t{1} << 32; }

  KeyBatch Get(uint64_t seed, uint64_t first, size_t count,
               KeyBuffer& buffer) const override {
    char* out = key_shapes::Room(buffer.bytes, count * num_bytes_ + 8);
    const std::span keys(key_shapes::Room(buffer.strings, count), count);
    for (size_t i = 0; i < count; ++i, out += num_bytes_) {
      const uint64_t counter = key_shapes::Counter(seed, first + i);
      auto head = static_cast<uint32_t>(counter);
      head = (head ^ (head >> 16)) * uint32_t(key_shapes::kMixFactor1);
      head ^= head >> 16;
      std::memcpy(out, &head, kMinBytes);
      for (size_t done = kMinBytes; done < num_bytes_; done += 8) {
        const uint64_t filler = key_shapes::Mix(counter + done);
        std::memcpy(out + done, &filler, 8);
      }
      keys[i] = {out, num_bytes_};
    }
    return keys;
  }

 private:
  size_t num_bytes_;
};

}  // namespace bloomlab
