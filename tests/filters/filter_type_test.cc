#include "bloomlab/filters/filter_type.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "bloomlab/filters/filter.h"
#include "bloomlab/hashing/internal/xxhash.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

TEST(FilterType, BuildsTheFilterThatItSizes) {
  const TestKeys keys(1000);
  const KeyBatch members = keys.strings().Slice(0, 500);
  std::set<FilterSpec> specs;
  for (const FilterType* type : FilterTypes()) {
    SCOPED_TRACE(type->name);
    const Sizing sizing =
        type->Size({500, 0.01}, *FindStrategy("xxh3")).value();
    EXPECT_TRUE(specs.insert(sizing.spec).second);
    EXPECT_NEAR(type->Model(sizing.spec, 500).mean, sizing.fpr, 1e-7);

    Filter concrete = Filter::FromSpec(sizing.spec, 7).value();
    concrete.Insert(members);
    const auto any = type->Build(sizing.spec, {.seed = 7}, members).value();
    EXPECT_EQ(any->spec(), concrete.spec());
    EXPECT_TRUE(std::ranges::equal(any->bytes(), as_bytes(concrete.words())));
    for (const Api api : {Api::kBatch, Api::kSingle}) {
      std::array<bool, 1000> found = {};
      any->MayContain(keys.strings(), found, api);
      EXPECT_EQ(std::ranges::count(found, true),
                concrete.CountMayContain(keys.strings()));
      any->Clear();
      EXPECT_EQ(any->CountMayContain(members), 0U);
      EXPECT_TRUE(any->Insert(members, api).ok());
      EXPECT_EQ(any->CountMayContain(members), members.size());
    }
    EXPECT_FALSE(any->Erase(members).ok());
  }
}

TEST(FilterType, ANameIsTakenOnceAndMustFitAFile) {
  EXPECT_FALSE(RegisterFilterType(**FindFilterType("classic")).ok());
  const Layout overlong({.name = "seventeen-letters", .summary = ""}, nullptr);
  EXPECT_FALSE(RegisterFilterType(overlong).ok());
}

// As in CASSANDRA-8413: the keys reached this shard by the filter's own hash.
TEST(DefaultSeed, KeepsFOnAShardOfTheSameHash) {
  constexpr size_t kCount = 50'000;
  std::vector<std::string> shard;
  for (int i = 0; shard.size() < 2 * kCount; ++i) {
    const std::string key = "user" + std::to_string(i);
    if (XXH3_64bits(key.data(), key.size()) >> 61 == 0) shard.push_back(key);
  }
  const auto fpr = [&](std::optional<uint64_t> seed) {
    Filter filter =
        Filter::Create(
            {.num_keys = kCount, .fpr = 0.01, .hash = "xxh3", .seed = seed})
            .value();
    filter.Insert(std::span(shard).first(kCount));
    return static_cast<double>(
               filter.CountMayContain(std::span(shard).last(kCount))) /
           kCount;
  };
  EXPECT_NEAR(fpr({}), 0.01, 6 * std::sqrt(0.01 / kCount));
  EXPECT_GT(fpr(0), 0.9);
}

TEST(DefaultSeed, IsZeroOnlyInParquetsCombination) {
  const auto seed = [](const char* layout, const char* hash) {
    return Filter::Create(
               {.num_bits = 512, .k = 8, .layout = layout, .hash = hash})
        ->seed();
  };
  EXPECT_EQ(seed("split256", "xxh64"), 0U);
  EXPECT_EQ(seed("split256", "xxh3"), kDefaultSeed);
  EXPECT_EQ(seed("split512", "xxh64"), kDefaultSeed);
}

// The promise is for the mean over seeds, since the seed picks the primes.
TEST(Promise, CountsTheBitsAboveTheDivisionFamilysPrimes) {
  struct Case {
    const char* layout;
    const char* hash;
    uint64_t num_keys;
    uint64_t num_bits;
    int k;
  };
  constexpr int kSeeds = 200;
  constexpr size_t kQueries = 2000;
  for (const Case& c : {Case{"classic", "division-small", 1000, 10'000, 7},
                        Case{"classic", "division-small", 4000, 40'000, 3},
                        Case{"partitioned", "division-small", 3000, 40'000, 4},
                        Case{"block64", "division-small", 30'000, 640'000, 4},
                        Case{"classic", "division", 8000, 52'000, 5}}) {
    const FilterSpec spec = {*FindFilterType(c.layout), c.num_bits, c.k,
                             *FindStrategy(c.hash)};
    std::vector<uint64_t> keys(c.num_keys + kQueries);
    double sum = 0;
    double squares = 0;
    for (int seed = 0; seed < kSeeds; ++seed) {
      for (size_t i = 0; i < keys.size(); ++i) keys[i] = DeriveSeed(seed, i);
      const auto filter =
          spec.type->Build(spec, {.seed = DeriveSeed(1, seed)},
                           KeyBatch(keys).Slice(kQueries, c.num_keys));
      const double fpr = static_cast<double>((*filter)->CountMayContain(
                             KeyBatch(keys).Slice(0, kQueries))) /
                         kQueries;
      sum += fpr;
      squares += fpr * fpr;
    }
    const double mean = sum / kSeeds;
    const double error = std::sqrt((squares / kSeeds - mean * mean) / kSeeds);
    const double promised = spec.type->PromisedFpr(spec, c.num_keys);
    EXPECT_GT(promised, mean - 5 * error) << spec.Describe();
    // With blocks, it is for the least prime.
    if (!spec.type->AsBloom()->blocked()) {
      EXPECT_LT(promised, 3 * mean) << spec.Describe();
    }
  }
  EXPECT_FALSE(
      Resolve({.num_keys = 100'000, .fpr = 0.01, .hash = "division-small"})
          .ok());
}

}  // namespace
}  // namespace bloomlab
