// The theory, the sizing that rests on it, and what a filter's fill implies.

#include "bloomlab/filters/sizing.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "bloomlab/filters/bloom/fill.h"
#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

const Layout& Named(std::string_view name) { return **FindLayout(name); }

double Exact(const Layout& layout, uint64_t m, uint64_t n, int k) {
  return ExactFpr(*layout.MakeGeometry(m - m % layout.BitsStep(k), k), n);
}

struct Value {
  const char* layout;
  uint64_t m, n;
  int k;
  double fpr;
};

void ExpectValues(const std::vector<Value>& values, double tolerance) {
  for (const Value& v : values) {
    EXPECT_NEAR(Exact(Named(v.layout), v.m, v.n, v.k) / v.fpr, 1, tolerance)
        << v.layout << " M=" << v.m << " N=" << v.n << " K=" << v.k;
  }
}

// From the closed form with Stirling numbers, in 120-digit arithmetic.
TEST(Theory, ReferenceValues) {
  ExpectValues({{"classic", 8, 1, 2, 29.0 / 512},
                {"classic", 64, 5, 8, 2.6036209e-3},
                {"classic", 1024, 35, 20, 8.3810474e-7},
                {"classic", 730, 100, 5, 3.0180762e-2},
                {"classic", 10'000'000, 1'000'000, 7, 8.1937293e-3},
                {"partitioned", 512, 44, 8, 3.8993960e-3},
                {"block64", 12 << 20, 1 << 20, 5, 1.0351814e-2},
                {"block512", 12 << 20, 1 << 20, 7, 4.1450583e-3},
                {"block512", 1 << 14, 1 << 10, 9, 8.3252972e-4},
                {"split256", 1 << 18, 26'214, 8, 1.2644125e-2},
                {"split512", 1 << 24, 1 << 20, 8, 9.0886659e-4},
                {"split512", 1 << 25, 1 << 20, 16, 5.7115771e-6},
                {"sector512", 12 << 20, 1 << 20, 8, 5.4523059e-3}},
               1e-7);
}

// The same in 700 digits, where doubles would cancel to nothing.
TEST(Theory, KeepsNineDigitsAtTheLimits) {
  ExpectValues({{"classic", kMaxBits, 1ULL << 32, 128, 1.4079746506e-52},
                {"classic", kMaxBits, 1, 8, 7.8545495443e-90},
                {"classic", kMaxBits, kMaxKeys, 3, 8.5795164162e-01},
                {"classic", 1'000'000'000, 1'000'000, 20, 8.5878772103e-35},
                {"classic", 1000, 5, 128, 2.7535564096e-41},
                {"classic", 100, 1, 128, 2.4168633135e-13},
                {"classic", 3, 2, 5, 9.5486401856e-01},
                {"classic", 1, 1, 1, 1}},
               1e-9);
}

TEST(Theory, RisesFromZeroToOneInEveryLayout) {
  for (const Layout* layout : Layouts()) {
    for (const uint64_t m : {uint64_t{512}, uint64_t{1} << 20}) {
      EXPECT_EQ(Exact(*layout, m, 0, 8), 0);
      double last = 0;
      for (uint64_t n = 1; n <= kMaxKeys; n *= 2) {
        const double fpr = Exact(*layout, m, n, 8);
        EXPECT_GE(fpr, last * (1 - 1e-11)) << layout->name << " N=" << n;
        last = fpr;
      }
      EXPECT_EQ(last, 1) << layout->name;
    }
  }
}

// Fan, Cao, Almeida and Broder's table, to its three digits.
TEST(Theory, Textbook) {
  EXPECT_NEAR(TextbookFpr(6000, 1000, 4), 0.0561, 5e-5);
  EXPECT_NEAR(TextbookFpr(8000, 1000, 6), 0.0216, 5e-5);
  EXPECT_NEAR(TextbookFpr(10000, 1000, 7), 0.00819, 5e-6);
  EXPECT_NEAR(TextbookFpr(16000, 1000, 11), 0.000459, 5e-7);
}

Geometry Sized(std::string_view layout, const Goal& goal) {
  return MakePlan(Named(layout), goal)->geometry;
}

TEST(Sizing, Examples) {
  EXPECT_EQ(Sized("classic", {.num_keys = 100, .fpr = 0.03}),
            *Named("classic").MakeGeometry(732, 5));
  EXPECT_EQ(Sized("classic", {.num_keys = 1, .fpr = 1e-7}),
            *Named("classic").MakeGeometry(38, 20));
  const auto megabytes = [](std::string_view layout) {
    return Sized(layout, {.num_keys = 100'000'000, .fpr = 1e-3}).num_bits() /
           8e6;
  };
  EXPECT_NEAR(megabytes("classic"), 179.7, 0.05);
  EXPECT_NEAR(megabytes("block512"), 194.3, 0.05);
  EXPECT_NEAR(megabytes("split512"), 196.6, 0.05);
  EXPECT_NEAR(megabytes("split256"), 211.1, 0.05);
  EXPECT_NEAR(megabytes("block64"), 300, 0.5);
}

TEST(Sizing, AgreesWithParquetsSpecification) {
  const auto bits_per_key = [](double fpr) {
    return Sized("split256", {.num_keys = 1'000'000, .fpr = fpr}).num_bits() /
           1e6;
  };
  EXPECT_NEAR(bits_per_key(1e-1), 6.0, 0.05);
  EXPECT_NEAR(bits_per_key(1e-2), 10.5, 0.05);
  EXPECT_NEAR(bits_per_key(1e-3), 16.9, 0.05);
  EXPECT_NEAR(bits_per_key(1e-4), 26.4, 0.1);
  EXPECT_NEAR(bits_per_key(1e-5), 41, 0.5);
}

// By trying every K.
double LeastFpr(const Layout& layout, uint64_t m, uint64_t n) {
  double least = 1;
  for (int k = layout.parameter_step; k <= layout.max_parameter;
       k += layout.parameter_step) {
    if (m >= layout.BitsStep(k))
      least = std::min(least, Exact(layout, m, n, k));
  }
  return least;
}

TEST(Sizing, SearchesFindWhatExhaustionFinds) {
  std::mt19937_64 random(1);
  const auto log_uniform = [&](double decades) {
    return std::pow(10, decades * std::ldexp(random() >> 11, -53));
  };
  for (const Layout* layout : Layouts()) {
    for (int round = 0; round < 20; ++round) {
      const auto n = static_cast<uint64_t>(log_uniform(6));
      const double fpr = 0.9 / log_uniform(8);
      SCOPED_TRACE(testing::Message()
                   << layout->name << " " << n << " " << fpr);
      const Plan plan = *MakePlan(*layout, {.num_keys = n, .fpr = fpr});
      const uint64_t m = plan.geometry.num_bits();
      EXPECT_LE(plan.fpr, fpr);
      EXPECT_LE(static_cast<uint64_t>(plan.geometry.k), m);
      EXPECT_LE(plan.fpr, LeastFpr(*layout, m, n) * (1 + 1e-6));
      EXPECT_GT(LeastFpr(*layout, m - 1, n), fpr * (1 - 1e-6));

      const Plan full = *MakePlan(*layout, {.fpr = fpr, .num_bits = m});
      EXPECT_GE(full.num_keys, n);
      EXPECT_LE(full.fpr, fpr);
      EXPECT_GT(LeastFpr(*layout, m, full.num_keys + 1), fpr * (1 - 1e-6));
    }
  }
}

TEST(Sizing, RoundsACeilingDownAndKeepsAGivenK) {
  EXPECT_EQ(Sized("block512", {.num_keys = 10, .num_bits = 1500, .k = 3}),
            *Named("block512").MakeGeometry(1024, 3));
  EXPECT_EQ(Sized("partitioned", {.num_bits = 100, .k = 7}).num_bits(), 98U);
  EXPECT_EQ(Sized("classic", {.num_keys = 1, .num_bits = 1}).k, 1);
}

void ExpectRefusal(std::string_view layout, const Goal& goal,
                   const std::string& words, int hash_bits = 64) {
  const std::string message(
      MakePlan(Named(layout), goal, *FindStrategy("xxh3", "remix", hash_bits))
          .status()
          .message());
  EXPECT_NE(message.find(words), std::string::npos) << message;
}

TEST(Sizing, RefusalsNameTheCause) {
  ExpectRefusal("classic", {.num_keys = 1}, "needs two of");
  ExpectRefusal("classic", {.num_keys = 1, .fpr = NAN}, "between 0 and 1");
  ExpectRefusal("classic", {.num_keys = 1, .fpr = 1e-200}, "limit");
  ExpectRefusal("classic", {.num_keys = kMaxKeys + 1, .fpr = 0.5}, "limit");
  ExpectRefusal("classic", {.num_keys = 1, .num_bits = 0}, "from 1 to");
  ExpectRefusal("classic", {.num_keys = kMaxKeys, .fpr = 0.01}, "2^40 bits");
  ExpectRefusal("classic", {.fpr = 1e-9, .num_bits = 8}, "one key");
  ExpectRefusal("classic", {100, 0.03, 731}, "needs 732 bits");
  ExpectRefusal("split256", {.num_keys = 1, .num_bits = 8}, "at least 256");
  ExpectRefusal("split256", {.num_keys = 1, .fpr = 0.5, .k = 3}, "K = 8");
  ExpectRefusal("classic", {10'000'000, 1e-4}, "floor of 0.0023 ", 32);
}

TEST(Sizing, DefaultIsTheFastestLayoutUnlessItWastesMemory) {
  const auto layout = [](const Goal& goal) -> std::string {
    return SizeInDefaultLayout(goal, *FindStrategy("xxh3"))->spec.type->name;
  };
  EXPECT_EQ(layout({.num_keys = 1, .fpr = 0.5}), "split512");
  EXPECT_EQ(layout({.num_keys = 1'000'000, .fpr = 1e-2}), "split512");
  EXPECT_EQ(layout({.num_keys = 1'000'000, .fpr = 1e-6}), "split512");
  EXPECT_EQ(layout({.fpr = 1e-2, .num_bits = 1 << 20}), "split512");
  EXPECT_EQ(layout({.num_bits = 1 << 20, .k = 8}), "split512");
  EXPECT_EQ(layout({.num_keys = 1'000'000, .fpr = 0.5}), "classic");
  EXPECT_EQ(layout({.num_keys = 1'000'000, .fpr = 1e-10}), "classic");
  EXPECT_EQ(layout({.num_keys = 1'000'000, .fpr = 1e-2, .k = 7}), "classic");
  EXPECT_EQ(layout({.num_keys = 10, .num_bits = 100}), "classic");
  EXPECT_EQ(layout({.num_keys = 100, .num_bits = 1000}), "classic");
}

// Against rates that were simulated, or seen in other libraries.
TEST(Promise, CountsTheFloors) {
  const auto ratio = [](const Value& v, const char* scheme, int hash_bits) {
    const Layout& layout = Named(v.layout);
    return layout.PromisedFpr(
               {&layout, v.m, v.k, *FindStrategy("xxh3", scheme, hash_bits)},
               v.n) /
           v.fpr;
  };
  EXPECT_NEAR(
      ratio({"classic", 191'729'548, 10'000'000, 13, 2.4e-3}, "remix", 32), 1,
      0.02);
  EXPECT_NEAR(
      ratio({"classic", 2'460'000'000, 205'000'000, 8, 0.405e-2}, "seeded", 32),
      1, 0.01);
  EXPECT_NEAR(ratio({"classic", 1024, 35, 20, 3.5e-5}, "enhanced", 64), 1,
              0.05);
  // These estimates must err on the high side.
  EXPECT_NEAR(ratio({"classic", 1024, 35, 20, 1.1e-3}, "double", 64), 1.3, 0.3);
  EXPECT_NEAR(ratio({"block512", 24 << 20, 1 << 20, 12, 0.17e-2}, "double", 64),
              1.3, 0.3);
}

std::vector<uint64_t> RandomWords(size_t size) {
  std::mt19937_64 random(2);
  std::vector<uint64_t> words(size);
  for (uint64_t& word : words) word = random();
  return words;
}

uint64_t CountOneByOne(const std::vector<uint64_t>& words, uint64_t first,
                       uint64_t size) {
  uint64_t ones = 0;
  for (uint64_t i = first; i < first + size; ++i)
    ones += words[i / 64] >> i % 64 & 1;
  return ones;
}

TEST(Fill, CountsAnyRunOfBits) {
  const std::vector<uint64_t> words = RandomWords(40);
  for (const uint64_t first : {0, 1, 63, 64, 65, 512}) {
    for (uint64_t size = 0; first + size <= 40 * 64; ++size) {
      ASSERT_EQ(CountOnes(words, first, size),
                CountOneByOne(words, first, size));
    }
  }
}

TEST(Fill, GivesTheChanceThatAnIdealQueryPasses) {
  const std::vector<uint64_t> words = RandomWords(24);
  for (const Layout* layout : Layouts()) {
    for (const uint64_t m : {512, 1536}) {
      const Geometry g = *layout->MakeGeometry(m, 8);
      std::vector<double> groups(g.blocks * g.groups);
      for (uint64_t lane = 0; lane < m / g.lane_bits; ++lane) {
        const double ones =
            CountOneByOne(words, lane * g.lane_bits, g.lane_bits);
        groups[lane / g.lanes] +=
            std::pow(ones / g.lane_bits, g.draws_per_group()) / g.lanes;
      }
      std::vector<double> blocks(g.blocks, 1.0 / g.blocks);
      for (size_t i = 0; i < groups.size(); ++i)
        blocks[i / g.groups] *= groups[i];
      EXPECT_NEAR(FprFromFill(g, words),
                  std::accumulate(blocks.begin(), blocks.end(), 0.0), 1e-15)
          << layout->name;
    }
  }
}

TEST(Fill, EstimatesTheCount) {
  const Geometry classic = *Named("classic").MakeGeometry(1 << 30, 4);
  EXPECT_EQ(EstimateCount(classic, 0), 0);
  EXPECT_NEAR(EstimateCount(classic, 1 << 29), (1 << 28) * std::log(2), 1);
  EXPECT_TRUE(std::isinf(EstimateCount(classic, 1 << 30)));
  // One key sets exactly eight bits.
  EXPECT_NEAR(EstimateCount(*Named("split256").MakeGeometry(1024, 8), 8), 1,
              1e-12);
}

}  // namespace
}  // namespace bloomlab
