#include "bloomlab/bench/keys/generators/key_generators.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "bloomlab/bench/keys/generators/key_shapes.h"
#include "gtest/gtest.h"

namespace bloomlab {
namespace {

// Integers come back in decimal.
std::vector<std::string> Keys(const KeySource& source, uint64_t seed,
                              uint64_t first, size_t count) {
  KeyBuffer buffer;
  const KeyBatch batch = source.Get(seed, first, count, buffer);
  if (batch.has_strings()) {
    return {batch.strings().begin(), batch.strings().end()};
  }
  std::vector<std::string> keys;
  for (uint64_t key : batch.integers()) keys.push_back(std::to_string(key));
  return keys;
}

std::string Key(std::string_view name, uint64_t index) {
  return Keys(**FindKeyGenerator(name), 1, index, 1)[0];
}

std::string LastKey(std::string_view name) {
  return Key(name, (*FindKeyGenerator(name))->capacity() - 1);
}

TEST(KeyGenerators, KeysAreDistinctUpToTheCapacity) {
  for (const KeyGenerator& generator : KeyGenerators()) {
    std::vector<std::string> keys;
    for (uint64_t first :
         {uint64_t{0}, uint64_t{99'980'000}, generator.capacity() - 50'000}) {
      for (std::string& key : Keys(generator, 7, first, 50'000)) {
        keys.push_back(std::move(key));
      }
    }
    std::sort(keys.begin(), keys.end());
    EXPECT_EQ(std::adjacent_find(keys.begin(), keys.end()), keys.end())
        << generator.name();
  }
}

TEST(KeyGenerators, AKeyDoesNotDependOnItsBatch) {
  for (const KeyGenerator& generator : KeyGenerators()) {
    for (uint64_t first : {0, 43'500, 99'999'850}) {
      const std::vector<std::string> batch = Keys(generator, 3, first, 300);
      ASSERT_EQ(batch.size(), 300);
      for (size_t i = 0; i < batch.size(); ++i) {
        ASSERT_EQ(batch[i], Keys(generator, 3, first + i, 1)[0])
            << generator.name() << " " << first + i;
      }
    }
    EXPECT_TRUE(Keys(generator, 3, generator.capacity(), 0).empty());
  }
}

TEST(KeyGenerators, DeclareTheirKindAndSize) {
  for (const KeyGenerator& generator : KeyGenerators()) {
    KeyBuffer buffer;
    const KeyBatch keys =
        generator.Get(1, generator.capacity() - 1000, 1000, buffer);
    ASSERT_EQ(keys.has_strings(), generator.has_strings());
    if (!keys.has_strings()) continue;
    for (std::string_view key : keys.strings()) {
      ASSERT_LE(key.size() + sizeof(key), generator.buffer_bytes_per_key());
    }
  }
}

TEST(KeyGenerators, HaveTheirDocumentedForms) {
  EXPECT_EQ(Key("sequential", 5), "5");
  EXPECT_EQ(Key("strided", 3), "12288");
  EXPECT_EQ(Key("high-bits", 1), "4294967296");
  EXPECT_EQ(Key("sparse", 0), "1");
  EXPECT_EQ(Key("sparse", 64), "3");
  EXPECT_EQ(LastKey("sparse"), std::to_string(uint64_t{0xff} << 56));
  EXPECT_EQ(Key("digits", 42), "00000042");
  EXPECT_EQ(Key("digits", 123'456'789), "123456789");
  EXPECT_EQ(Key("urls", 7), "https://www.example.com/catalog/item?id=00000007");
  EXPECT_EQ(Key("long-prefix", 7).substr(251), "/down00000007");
  EXPECT_EQ(Key("anagrams", 1), "abcdefghijklmnpo");
  EXPECT_EQ(LastKey("anagrams"), "ponmlkjihgfedcba");
  EXPECT_EQ(Key("ipv4", 300), "10.0.1.44");
  EXPECT_EQ(LastKey("ipv4"), "9.255.255.255");
  EXPECT_EQ(Key("dna", 8).substr(1), Key("dna", 9).substr(0, 30));
  EXPECT_EQ(Key("uuids", 0).find_first_not_of("0123456789abcdef"), 8);
  EXPECT_EQ(Key("uuids", 0).substr(13, 2), "-4");
}

TEST(KeyGenerators, RandomIsTheScalarMixerOfItsCounter) {
  for (uint64_t index = 0; index < 20; ++index) {
    EXPECT_EQ(Key("random", index),
              std::to_string(key_shapes::Mix(key_shapes::Counter(1, index))));
  }
}

TEST(KeyGenerators, RandomShapesFollowTheSeed) {
  for (const char* name : {"random", "words", "uuids", "dna"}) {
    const KeyGenerator& generator = **FindKeyGenerator(name);
    std::set<std::string> keys;
    for (uint64_t seed = 0; seed < 10; ++seed) {
      for (const std::string& key : Keys(generator, seed, 1 << 30, 100)) {
        keys.insert(key);
      }
    }
    EXPECT_EQ(keys.size(), 1000) << name;
  }
}

TEST(KeyGenerators, WordsAreAsLongAsEnglishOnes) {
  constexpr size_t kCount = 10'000;
  double letters = 0;
  for (const std::string& word :
       Keys(**FindKeyGenerator("words"), 1, 0, kCount)) {
    letters += static_cast<double>(word.size());
  }
  // The word list's mean is 9.4 letters, with a standard deviation of 2.9.
  EXPECT_NEAR(letters / kCount, 9.4, 4 * 2.9 / std::sqrt(kCount));
}

TEST(KeyGenerators, AnUnknownNameIsRefused) {
  EXPECT_FALSE(FindKeyGenerator("randon").ok());
}

}  // namespace
}  // namespace bloomlab
