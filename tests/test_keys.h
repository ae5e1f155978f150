#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

// first, first + 1, ...
inline std::vector<uint64_t> Integers(uint64_t first, size_t count) {
  std::vector<uint64_t> keys(count);
  std::iota(keys.begin(), keys.end(), first);
  return keys;
}

// Seeded keys of both types: integers of every magnitude, and strings of any
// bytes, mostly short, with an empty one and some long ones.
class TestKeys {
 public:
  explicit TestKeys(size_t count, uint64_t seed = 1) {
    std::mt19937_64 random(seed);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t shift = i % 4 == 3 ? random() % 64 : 0;
      integers_.push_back(random() >> shift);
      const size_t longest = i % 64 == 9 ? 1200 : (i % 4 == 1 ? 140 : 20);
      std::string& text =
          texts_.emplace_back(i == 2 ? 0 : 1 + random() % longest, ' ');
      for (char& byte : text) byte = static_cast<char>(random());
    }
    views_.assign(texts_.begin(), texts_.end());
  }

  TestKeys(const TestKeys&) = delete;
  TestKeys& operator=(const TestKeys&) = delete;

  KeyBatch integers() const { return integers_; }
  KeyBatch strings() const { return views_; }
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::vector<uint64_t> integers_;
  std::vector<std::string> texts_;
  std::vector<std::string_view> views_;
};

}  // namespace bloomlab
