// Real filters against outside measurements, and the defaults against the
// faults that other libraries have shipped, which docs/library.md lists.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/sizing.h"
#include "bloomlab/hashing/internal/xxhash.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

struct Measured {
  double fpr;
  double standard_error;
};

// The error is the spread between filters, and at least the noise of a count.
Measured Measure(FilterOptions options, size_t num_filters,
                 size_t num_queries) {
  const std::vector<uint64_t> members = Integers(0, *options.num_keys);
  const std::vector<uint64_t> others = Integers(members.size(), num_queries);
  double sum = 0;
  double squares = 0;
  for (size_t i = 0; i < num_filters; ++i) {
    options.seed = DeriveSeed(members.size(), i);
    Filter filter = *Filter::Create(options);
    filter.Insert(members);
    const auto count = static_cast<double>(filter.CountMayContain(others));
    sum += count;
    squares += count * count;
  }
  const double variance = std::max(squares - sum * sum / num_filters, sum + 1);
  const auto total = static_cast<double>(num_filters * num_queries);
  return {sum / total, std::sqrt(variance) / total};
}

testing::AssertionResult AtMost(Measured measured, double fpr) {
  if (measured.fpr <= fpr + 4 * measured.standard_error) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "F = " << measured.fpr << " +- " << measured.standard_error;
}

// Schmidt, Bandle and Giceva (tum-db/partitioned-filters) measured these with
// 10^6 keys and 10^9 queries.
TEST(Published, BlockedFiltersAndTheirModelsAgree) {
  struct Row {
    const char* layout;
    int k;
    uint64_t bits_per_key;
    double fpr;
  };
  const Row rows[] = {
      {"block64", 4, 8, 0.0335482},     {"block64", 4, 16, 0.00532754},
      {"block64", 8, 12, 0.012785},     {"block64", 8, 20, 0.00198904},
      {"block512", 4, 8, 0.025169},     {"block512", 4, 16, 0.00273021},
      {"block512", 8, 12, 0.00413152},  {"block512", 8, 20, 0.000253781},
      {"sector512", 4, 8, 0.0263284},   {"sector512", 4, 16, 0.00308165},
      {"sector512", 8, 12, 0.00545056}, {"sector512", 8, 20, 0.000450233}};
  constexpr uint64_t kKeys = 1'000'000;
  for (const Row& row : rows) {
    SCOPED_TRACE(testing::Message() << row.layout << " " << row.fpr);
    const uint64_t m = kKeys * row.bits_per_key;
    const double their_noise = 0.0012 * row.fpr;
    EXPECT_NEAR(MakePlan(**FindLayout(row.layout), {kKeys, {}, m, row.k})->fpr,
                row.fpr, their_noise);
    const Measured measured = Measure(
        {.num_keys = kKeys, .num_bits = m, .k = row.k, .layout = row.layout}, 8,
        500'000);
    EXPECT_NEAR(measured.fpr, row.fpr,
                their_noise + 4 * measured.standard_error);
  }
}

TEST(DefaultFilter, PromisesItsFprAtEveryN) {
  const Strategy strategy = *FindStrategy(FilterOptions().hash);
  for (const double fpr : {0.5, 0.1, 1e-2, 1e-4, 1e-7}) {
    for (uint64_t n = 1; n < 1e10; n += n < 2000 ? 1 : n / 4) {
      const absl::StatusOr<Sizing> plan =
          SizeInDefaultLayout({n, fpr}, strategy);
      ASSERT_TRUE(plan.ok()) << plan.status();
      ASSERT_LE(plan->spec.type->PromisedFpr(plan->spec, n), fpr);
    }
  }
}

TEST(DefaultFilter, MeetsItsFprAtEveryN) {
  for (const double fpr : {0.3, 1e-2, 1e-3}) {
    for (uint64_t n = 1; n < 100'000; n += n < 128 ? 1 : n / 2) {
      EXPECT_TRUE(AtMost(Measure({.num_keys = n, .fpr = fpr}, 50, 5000), fpr))
          << "N = " << n;
    }
  }
}

// The floors of `double` and `enhanced` are estimates, hence the tenth.
TEST(Promise, HoldsUnderEveryScheme) {
  for (const Layout* layout : Layouts()) {
    for (const SchemeInfo& scheme : Schemes()) {
      for (const double fpr : {1e-2, 1e-3}) {
        const FilterOptions options = {.num_keys = 2000,
                                       .fpr = fpr,
                                       .layout = layout->name,
                                       .scheme = scheme.name};
        EXPECT_TRUE(AtMost(Measure(options, 40, 20'000), 1.1 * fpr))
            << layout->name << " " << scheme.name;
      }
    }
  }
}

TEST(KnownFault, TooFewHashBits) {
  FilterOptions options = {.num_keys = 10'000'000, .fpr = 1e-4};
  EXPECT_TRUE(AtMost(Measure(options, 1, 10'000'000), 1e-4));
  options.hash_bits = 32;
  EXPECT_FALSE(Filter::Create(options).ok());
}

// From 32 bits, positions in this range would coincide 6.2% too often, which is
// seven standard deviations here. No page of the filter is touched.
TEST(KnownFault, NarrowReductionOntoALargeRange) {
  const Filter filter =
      *Filter::Create({.num_bits = 2'460'000'000, .k = 8, .layout = "classic"});
  std::vector<uint32_t> bits;
  for (const auto& of_key : filter.BitsOf(Integers(0, 1'000'000))) {
    bits.insert(bits.end(), of_key.begin(), of_key.end());
  }
  std::sort(bits.begin(), bits.end());
  const double expected = std::pow(bits.size(), 2) / 2 / filter.num_bits();
  const auto repeats = bits.end() - std::unique(bits.begin(), bits.end());
  EXPECT_NEAR(repeats, expected, 4 * std::sqrt(expected));
}

TEST(KnownFault, DoubleHashingInASmallFilter) {
  FilterOptions options = {
      .num_keys = 35, .num_bits = 1024, .k = 20, .layout = "classic"};
  EXPECT_TRUE(AtMost(Measure(options, 1000, 20'000), 8.4e-7));
  options.scheme = "enhanced";
  EXPECT_FALSE(AtMost(Measure(options, 100, 20'000), 8.4e-7));
}

TEST(KnownFault, DoubleHashingInsideABlock) {
  FilterOptions options = {.num_keys = 100'000,
                           .num_bits = 2'400'000,
                           .k = 12,
                           .layout = "block512"};
  EXPECT_TRUE(AtMost(Measure(options, 20, 500'000), 5.3e-5));
  options.scheme = "double";
  EXPECT_FALSE(AtMost(Measure(options, 1, 500'000), 5.3e-5));
}

TEST(KnownFault, ATinyFilterWithALargeK) {
  for (const char* layout : {"", "classic"}) {
    EXPECT_TRUE(AtMost(
        Measure({.num_keys = 1, .fpr = 1e-7, .layout = layout}, 1000, 20'000),
        1e-7));
  }
}

TEST(KnownFault, IndexSpaceNeverReached) {
  std::vector<std::string> words;
  for (int i = 0; i < 10'000; ++i) words.push_back("word" + std::to_string(i));
  const auto estimate = [&](const FilterOptions& options) {
    Filter filter = *Filter::Create(options);
    filter.Insert(words);
    return filter.EstimatedCount();
  };
  // The estimate's deviation is below the root of N.
  EXPECT_NEAR(estimate({.num_keys = 10'000, .fpr = 0.01}), 10'000, 400);
  EXPECT_LT(estimate({.num_keys = 10'000,
                      .num_bits = 96'000,
                      .k = 7,
                      .layout = "classic",
                      .hash = "division-small"}),
            5000);
}

TEST(KnownFault, ABlockedFilterSizedByTheClassicFormula) {
  const FilterOptions options = {
      .num_keys = 100'000, .fpr = 0.01, .layout = "split256"};
  EXPECT_NEAR(Filter::Create(options)->num_bits() / 1e5, 10.5, 0.05);
  EXPECT_TRUE(AtMost(Measure(options, 20, 100'000), 0.01));
}

TEST(KnownFault, FprUnchecked) {
  for (const double fpr : {2.0, 1.0, 0.0, -0.5, std::nan(""), HUGE_VAL}) {
    EXPECT_TRUE(absl::IsInvalidArgument(
        Filter::Create({.num_keys = 100, .fpr = fpr}).status()));
  }
}

// libxxhash defines the hash of bytes above 0x7f, whatever the sign of char.
TEST(KnownFault, BitsThatDependOnThePlatform) {
  for (const Target& target : Targets()) {
    Filter ours = *Filter::Create({.num_keys = 300,
                                   .fpr = 1e-3,
                                   .hash = "xxh3",
                                   .seed = 0,
                                   .target = target.name});
    Filter theirs = *Filter::Create({.num_keys = 300, .fpr = 1e-3});
    std::vector<std::string> keys = {"\xff"};
    while (keys.size() < 300) {
      keys.push_back(keys.back() + static_cast<char>(0x80 | keys.size()));
    }
    std::vector<uint64_t> hashes;
    for (const std::string& key : keys) {
      hashes.push_back(XXH3_64bits(key.data(), key.size()));
    }
    ours.Insert(keys);
    ASSERT_TRUE(theirs.InsertHashes(hashes).ok());
    EXPECT_TRUE(std::ranges::equal(ours.words(), theirs.words()))
        << target.name;
  }
}

TEST(KnownFault, BatchInsertLosesBits) {
  Filter batch = *Filter::Create({.num_keys = 40, .fpr = 0.01});
  ASSERT_EQ(batch.geometry().blocks, 1U);
  Filter single = *batch.Clone();
  batch.Insert(Integers(0, 40));
  for (const uint64_t key : Integers(0, 40)) single.Insert(key);
  EXPECT_TRUE(std::ranges::equal(batch.words(), single.words()));
}

}  // namespace
}  // namespace bloomlab
