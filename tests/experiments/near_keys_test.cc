// The quality tests on keys that differ little: sparse, differential and
// length.

#include <set>
#include <string_view>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/compare/hash_quality.h"
#include "gtest/gtest.h"

namespace bloomlab {
namespace {

using Names = std::set<std::string_view>;

Names Failed(const Hash& hash, std::string_view shape) {
  KeyBuffer buffer;
  const KeyBatch keys = (*FindKeyGenerator(shape))->Get(1, 0, 4096, buffer);
  Names failed;
  for (const QualityTest& test :
       MeasureQuality({&hash}, keys, 1, Targets().front()).tests) {
    if (test.failed()) failed.insert(test.name);
  }
  return failed;
}

TEST(NearKeysTest, TheRetiredHashesFailAndTheirSuccessorsPass) {
  for (const char* shape : {"words", "urls", "uuids"}) {
    for (const char* name : {"aes-v1", "foldmul-v1"})
      EXPECT_TRUE(Failed(**FindHash(name), shape).contains("length")) << name;
    for (const char* name : {"aes", "foldmul", "wyhash", "xxh64", "murmur3"})
      EXPECT_EQ(Failed(**FindHash(name), shape), Names{}) << name;
  }
}

uint64_t HashBytes(uint64_t seed, std::string_view key) {
  for (const char byte : key) seed = DeriveSeed(seed, byte);
  return DeriveSeed(seed, key.size());
}

TEST(NearKeysTest, SparseShowsWordsThatAreAddedUp) {
  const auto hash = [](uint64_t seed, std::string_view key) {
    uint64_t sum = key.size();
    for (size_t i = 0; i < key.size(); ++i)
      sum += uint64_t{static_cast<uint8_t>(key[i])} << i % 8 * 8;
    return DeriveSeed(seed, sum);
  };
  EXPECT_EQ(Failed(MakeHash("sum", hash), "uuids"), Names{"sparse"});
}

// The last bit selects one of 512 masks, so the avalanche looks fair.
TEST(NearKeysTest, DifferentialShowsFewDistinctFlips) {
  const auto hash = [](uint64_t seed, std::string_view key) {
    std::string even(key);
    const bool odd = !even.empty() && even.back() % 2 != 0;
    if (odd) even.back() ^= 1;
    const uint64_t value = HashBytes(seed, even);
    const uint64_t mask = DeriveSeed(0, (value >> 32) % 256);
    return odd ? value ^ (value >> 40 & 1 ? mask : ~mask) : value;
  };
  EXPECT_EQ(Failed(MakeHash("masks", hash), "uuids"), Names{"differential"});
}

}  // namespace
}  // namespace bloomlab
