#include "bloomlab/filters/filter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/filters/typed_filter.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

bool SameBits(const Filter& a, const Filter& b) {
  return std::equal(a.words().begin(), a.words().end(), b.words().begin(),
                    b.words().end());
}

// In batches too small for any bulk method.
Filter Build(const FilterOptions& options, KeyBatch keys) {
  Filter filter = Filter::Create(options).value();
  for (size_t first = 0; first < keys.size(); first += 5000)
    filter.Insert(keys.Slice(first, 5000));
  return filter;
}

TEST(Filter, TakesKeysInEveryForm) {
  const FilterOptions options = {.num_keys = 10'000, .fpr = 0.01};
  const TestKeys keys(5000);
  Filter batches = Filter::Create(options).value();
  batches.Insert(keys.integers());
  batches.Insert(keys.texts());

  Filter singles = Filter::Create(options).value();
  for (const uint64_t key : keys.integers().integers()) singles.Insert(key);
  for (const std::string& key : keys.texts()) singles.Insert(key);
  EXPECT_TRUE(SameBits(batches, singles));

  const auto found = std::make_unique<bool[]>(5000);
  singles.MayContain(keys.texts(), found.get());
  EXPECT_EQ(std::count(found.get(), found.get() + 5000, true), 5000);
  EXPECT_TRUE(singles.MayContain(keys.texts().back()));
  EXPECT_TRUE(singles.MayContain(keys.integers().integers().back()));

  singles.Clear();
  EXPECT_EQ(singles.Fill(), 0);
  EXPECT_FALSE(singles.MayContain("apple"));
  EXPECT_FALSE(singles.MayContain(0));
  singles.Insert("apple");
  singles.Insert(0);
  EXPECT_TRUE(singles.MayContain("apple") && singles.MayContain(0));
}

TEST(Filter, ReadyMadeHashesStandForTheirKeys) {
  const std::vector<uint64_t> keys = Integers(0, 1003);
  std::vector<uint64_t> hashes(keys.size());
  FindHash(kDefaultHash)
      .value()
      ->bind(/*seed=*/5, Targets().front())(keys, hashes.data());
  for (const Layout* layout : Layouts()) {
    const FilterOptions options = {
        .num_keys = 1003, .fpr = 0.01, .layout = layout->name, .seed = 5};
    Filter filter = Filter::Create(options).value();
    ASSERT_TRUE(filter.InsertHashes(hashes).ok());
    EXPECT_TRUE(SameBits(filter, Build(options, keys))) << layout->name;
    const auto found = std::make_unique<bool[]>(hashes.size());
    ASSERT_TRUE(filter.MayContainHashes(hashes, found.get()).ok());
    EXPECT_EQ(std::count(found.get(), found.get() + hashes.size(), true), 1003);
  }
  EXPECT_FALSE(Filter::Create({.num_bits = 512, .k = 8, .scheme = "seeded"})
                   ->InsertHashes(hashes)
                   .ok());
}

TEST(Filter, UnionAndIntersection) {
  const FilterOptions options = {.num_keys = 3000, .fpr = 1e-6};
  const Filter low = Build(options, Integers(0, 2000));
  const Filter high = Build(options, Integers(1000, 2000));

  Filter either = low.Clone().value();
  ASSERT_TRUE(either.UnionWith(high).ok());
  EXPECT_TRUE(SameBits(either, Build(options, Integers(0, 3000))));

  Filter both = low.Clone().value();
  ASSERT_TRUE(both.IntersectWith(high).ok());
  EXPECT_EQ(both.CountMayContain(Integers(1000, 1000)), 1000U);
  EXPECT_EQ(both.CountMayContain(Integers(0, 1000)), 0U);

  FilterOptions reseeded = low.options();
  reseeded.seed = 1;
  const absl::Status refused =
      both.UnionWith(Build(reseeded, Integers(0, 1000)));
  EXPECT_TRUE(absl::StrContains(refused.message(), "seed 1")) << refused;
  EXPECT_EQ(both.CountMayContain(Integers(0, 1000)), 0U);
}

TEST(Filter, MeasuredFprAgreesWithFillAndTheory) {
  constexpr size_t kMembers = 200'000;
  constexpr double kQueries = 1e6;
  const std::vector<uint64_t> members = Integers(0, kMembers);
  const std::vector<uint64_t> others =
      Integers(kMembers, static_cast<size_t>(kQueries));
  for (const Layout* layout : Layouts()) {
    for (const char* hash : {"xxh3", "foldmul", "aes"}) {
      const Filter filter = Build({.num_keys = kMembers,
                                   .fpr = 0.01,
                                   .layout = layout->name,
                                   .hash = hash},
                                  members);
      SCOPED_TRACE(filter.Describe());
      const double measured =
          static_cast<double>(filter.CountMayContain(others)) / kQueries;
      // Given the bits, false positives are binomial.
      EXPECT_NEAR(measured, filter.FprFromFill(),
                  4 * std::sqrt(0.01 / kQueries));
      // A block's F has a standard deviation of at most about twice its mean,
      // and the filter averages 3,700 blocks or more.
      EXPECT_NEAR(filter.FprFromFill() / ExactFpr(filter.geometry(), kMembers),
                  1, 4 * 2 / std::sqrt(3700.0));
      EXPECT_NEAR(filter.EstimatedCount(), kMembers, 4 * std::sqrt(kMembers));
    }
  }
}

TEST(Filter, UsesAHashOfTheUsersOwn) {
  const auto length = [](uint64_t seed, std::string_view key) {
    return DeriveSeed(seed, key.size());
  };
  ASSERT_TRUE(RegisterHash(MakeHash("length", length)).ok());
  Filter filter =
      Filter::Create({.num_keys = 100, .fpr = 1e-6, .hash = "length"}).value();
  filter.Insert("pear");
  EXPECT_TRUE(filter.MayContain("plum"));
  EXPECT_FALSE(filter.MayContain("apple"));
}

TEST(Threads, ParallelBuildsWriteTheSameBytes) {
  struct Case {
    const char* layout;
    const char* scheme;
    uint64_t mebibytes;
    int num_threads;
  };
  const std::vector<uint64_t> keys = Integers(0, 2'200'003);
  // By copies, by regions alone and together, and by atomics.
  for (const Case& c :
       {Case{"split512", "remix", 1, 3}, Case{"classic", "double", 1, 0},
        Case{"split512", "remix", 64, 1}, Case{"split256", "remix", 64, 4},
        Case{"block64", "double", 64, 6}}) {
    const FilterOptions options = {.num_bits = c.mebibytes << 23,
                                   .k = 8,
                                   .layout = c.layout,
                                   .scheme = c.scheme};
    Filter filter = Filter::Create(options).value();
    filter.InsertParallel(keys, c.num_threads);
    EXPECT_TRUE(SameBits(filter, Build(options, keys))) << filter.Describe();
  }
}

TEST(Threads, ConcurrentInsertsLoseNoBit) {
  constexpr size_t kThreads = 4;
  constexpr size_t kEach = 3000;
  const std::vector<uint64_t> all = Integers(0, kThreads * kEach);
  for (const Layout* layout : Layouts()) {
    const FilterOptions options = {
        .num_keys = all.size(), .fpr = 0.01, .layout = layout->name};
    Filter filter = Filter::Create(options).value();
    {
      std::vector<std::jthread> threads;
      for (size_t t = 0; t < kThreads; ++t) {
        threads.emplace_back([&filter,
                              mine = KeyBatch(all).Slice(t * kEach, kEach)] {
          for (size_t first = 0; first < kEach; first += 50) {
            std::array<bool, 50> found = {};
            filter.InsertConcurrent(mine.Slice(first, 50));
            filter.MayContainConcurrent(mine.Slice(first, 50), found.data());
            EXPECT_EQ(std::count(found.begin(), found.end(), true), 50);
          }
        });
      }
    }
    EXPECT_TRUE(SameBits(filter, Build(options, all))) << layout->name;

    const std::vector<uint64_t> others = Integers(all.size(), 2000);
    const auto found = std::make_unique<bool[]>(others.size());
    filter.MayContainConcurrent(others, found.get());
    const auto expected = static_cast<size_t>(
        std::count(found.get(), found.get() + others.size(), true));
    const auto look_up = [&] {
      EXPECT_EQ(filter.CountMayContain(others), expected);
    };
    const std::jthread other(look_up);
    look_up();
  }
}

template <class Typed>
void ExpectTheBytesOfFilter() {
  const TestKeys keys(600);
  Typed typed = Typed::Create({.num_bits = 8192, .seed = 3}).value();
  Filter dynamic = Filter::Create(typed.dynamic().options()).value();
  SCOPED_TRACE(dynamic.Describe());
  for (const KeyBatch members :
       {keys.integers().Slice(0, 300), keys.strings().Slice(0, 300)}) {
    dynamic.Insert(members);
  }
  for (size_t i = 0; i < 300; ++i) {
    typed.Insert(keys.integers().integers()[i]);
    typed.Insert(keys.texts()[i]);
  }
  EXPECT_TRUE(SameBits(typed.dynamic(), dynamic));
  for (const uint64_t key : keys.integers().integers())
    EXPECT_EQ(typed.MayContain(key), dynamic.MayContain(key));
  for (const std::string& key : keys.texts())
    EXPECT_EQ(typed.MayContain(key), dynamic.MayContain(key));
}

TEST(TypedFilter, WritesTheBytesOfFilter) {
  []<class... Layout>(TypeList<Layout...>) {
    (ExpectTheBytesOfFilter<TypedFilter<Layout, 8>>(), ...);
  }(typed::AllLayouts());
  ExpectTheBytesOfFilter<TypedFilter<typed::Split512, 16, typed::FoldMul>>();
  ExpectTheBytesOfFilter<TypedFilter<typed::Split512, 8, typed::Aes>>();
  ExpectTheBytesOfFilter<TypedFilter<typed::Split256, 8, typed::Aes>>();
  ExpectTheBytesOfFilter<TypedFilter<typed::Block512, 11, typed::Xxh64>>();
  ExpectTheBytesOfFilter<TypedFilter<typed::Classic, 3, typed::Murmur3>>();
}

TEST(TypedFilter, TakesOverAFilterOfAnyHashUnlessItNamesOne) {
  const auto stored = [] {
    Filter filter =
        Filter::Create({.num_bits = 512, .k = 8, .hash = "xxh3"}).value();
    filter.Insert("apple");
    return filter;
  };
  EXPECT_TRUE(
      (TypedFilter<typed::Split512, 8>::From(stored()).value().MayContain(
          "apple")));
  EXPECT_FALSE(
      (TypedFilter<typed::Split512, 8, typed::Aes>::From(stored()).ok()));
}

TEST(TypedFilter, RefusesAFilterOfAnotherType) {
  using Typed = TypedFilter<typed::Split512, 8>;
  EXPECT_TRUE(Typed::From(Filter::Create(
                              {.num_bits = 512, .k = 8, .layout = "split512"})
                              .value())
                  .ok());
  EXPECT_FALSE(Typed::From(Filter::Create(
                               {.num_bits = 512, .k = 16, .layout = "split512"})
                               .value())
                   .ok());
  EXPECT_FALSE(Typed::From(Filter::Create(
                               {.num_bits = 512, .k = 8, .layout = "block512"})
                               .value())
                   .ok());
}

}  // namespace
}  // namespace bloomlab
