// Intervals, verdicts and diagnoses, on ideal hashes and on planted faults.

#include "bloomlab/experiments/sweep/measure.h"
#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/filters/filter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include <random>
#include <set>
#include <string>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/filters/sizing.h"

namespace bloomlab {
namespace {

Cell MakeCell(std::string_view layout_name, uint64_t num_keys,
              uint64_t num_bits, int k, std::string_view hash = "xxh3",
              std::string_view scheme = "seeded",
              std::optional<int> bits = {}) {
  return {{FindFilterType(layout_name).value(), num_bits, k,
           FindStrategy(hash, scheme, bits).value()},
          num_keys,
          FindKeyGenerator("random").value()};
}

Geometry GeometryOf(const Cell& cell) {
  return cell.spec.type->AsBloom()->GeometryOf(cell.spec);
}

// A hash of integer keys, made from an ideal one.
template <class Function>
std::string Plant(const std::string& name, Function function) {
  if (!FindHash(name).ok()) {
    const auto of_bytes = [function](uint64_t seed, std::string_view bytes) {
      uint64_t key = 0;
      bytes.copy(reinterpret_cast<char*>(&key), sizeof(key));
      return function(seed, key);
    };
    EXPECT_TRUE(RegisterHash(MakeHash(name, of_bytes)).ok());
  }
  return name;
}

void ExpectCause(const Cell& cell, const std::string& cause) {
  const Measurement result = MeasureCell(cell).value();
  EXPECT_EQ(result.verdict, Verdict::kWorse);
  EXPECT_NE(result.diagnosis.find(cause), std::string::npos)
      << result.diagnosis;
}

TEST(IdealFilter, VarianceIsThatOfRealFilters) {
  for (const Cell& cell :
       {MakeCell("classic", 5, 64, 8), MakeCell("classic", 100, 1000, 7),
        MakeCell("classic", 3, 8, 1), MakeCell("partitioned", 44, 512, 8),
        MakeCell("block64", 200, 2048, 5), MakeCell("block512", 100, 1024, 7),
        MakeCell("split256", 400, 4096, 8), MakeCell("split512", 300, 4096, 16),
        MakeCell("sector512", 200, 2048, 8)}) {
    SCOPED_TRACE(cell.spec.type->name + std::to_string(cell.num_keys));
    const FprModel ideal = ModelOf(GeometryOf(cell), cell.num_keys);
    constexpr int kFilters = 4000;
    double squares = 0;
    double fourth_powers = 0;
    double fill = 0;
    for (int i = 0; i < kFilters; ++i) {
      const auto built = Trial::Of(cell, i).Build().value();
      const Filter& filter = *built->AsBloom();
      const double square = std::pow(filter.FprFromFill() / ideal.mean - 1, 2);
      squares += square / kFilters;
      fourth_powers += square * square / kFilters;
      fill += filter.Fill() / kFilters;
    }
    const double error =
        std::sqrt((fourth_powers - squares * squares) / kFilters);
    EXPECT_NEAR(ideal.relative_variance, squares, 4 * error + 0.1 * squares);
    // A filter's fill varies less than that of independent bits.
    EXPECT_NEAR(IdealFill(GeometryOf(cell), cell.num_keys), fill,
                2 / std::sqrt(kFilters * GeometryOf(cell).num_bits()));
  }
}

TEST(IdealFilter, DistinctBitsOfTwoGroups) {
  const std::vector<double> chances = IdealDistinctBits(
      {.blocks = 1, .groups = 2, .lanes = 1, .lane_bits = 4, .k = 4});
  EXPECT_EQ(chances, (std::vector<double>{0, 0, 1. / 16, 6. / 16, 9. / 16}));
}

TEST(Interval, IsClopperPearsonsWhereFiltersAreAlike) {
  const Interval interval = FprInterval({100, {5}}, {0.05, 0});
  EXPECT_NEAR(interval.low, 0.016432, 1e-6);
  EXPECT_NEAR(interval.high, 0.112835, 1e-6);
}

TEST(Interval, NoFalsePositiveGivesAnUpperBound) {
  const Interval interval = FprInterval({500'000, {0, 0}}, {1e-9, 0});
  EXPECT_EQ(interval.low, 0);
  EXPECT_NEAR(interval.high, -std::log(0.025) / 1e6, 1e-10);
}

TEST(Interval, SaturatedTrialsDoNotLookCertain) {
  const Cell cell = MakeCell("classic", 3, 8, 8);
  const FprModel ideal = ModelOf(GeometryOf(cell), cell.num_keys);
  const Counts counts = {1'000'000, {1'000'000, 1'000'000, 1'000'000}};
  EXPECT_LT(FprInterval(counts, ideal).low, ideal.mean);
  EXPECT_EQ(Judge(counts, ideal, 1), Verdict::kInconclusive);
}

TEST(Interval, HoldsTheEstimateForAnyCounts) {
  std::mt19937_64 random(1);
  const auto magnitude = [&](int bits) {
    return random() >> (63 - random() % bits);
  };
  for (int i = 0; i < 3000; ++i) {
    Counts counts = {1 + magnitude(39)};
    for (uint64_t trials = 1 + magnitude(6); trials > 0; --trials) {
      counts.false_positives.push_back(
          std::min(magnitude(1 + i % 41), counts.queries_per_trial));
    }
    const FprModel ideal = {1 / (1 + static_cast<double>(magnitude(60))),
                            static_cast<double>(magnitude(30)) * 1e-8};
    const Interval interval = FprInterval(counts, ideal);
    ASSERT_LE(interval.low, counts.fpr());
    ASSERT_GE(interval.high, counts.fpr());
    const Verdict verdict = Judge(counts, ideal, 1 + magnitude(20));
    ASSERT_NE(verdict,
              counts.fpr() > ideal.mean ? Verdict::kBetter : Verdict::kWorse);
  }
}

TEST(Judge, IsTwoSidedWithAToleranceAndACorrection) {
  const auto judge = [](uint64_t queries, uint64_t count, uint64_t cells = 1) {
    return VerdictName(Judge({queries, {count}}, {0.01, 0}, cells));
  };
  EXPECT_EQ(judge(1'000'000, 10'100), "matches");
  EXPECT_EQ(judge(1'000'000'000, 10'300'000), "matches");
  EXPECT_EQ(judge(1000, 10), "inconclusive");
  EXPECT_EQ(judge(1'000'000, 9'000), "better");
  EXPECT_EQ(judge(1'000'000, 10'900), "worse");
  EXPECT_EQ(judge(1'000'000, 10'900, 1000), "inconclusive");
}

TEST(Judge, OneFreakTrialIsNeitherPassedNorConvicted) {
  Counts counts = {100'000, std::vector<uint64_t>(15, 1000)};
  counts.false_positives.push_back(20'000);
  EXPECT_EQ(Judge(counts, {0.01, 0}, 1), Verdict::kInconclusive);
}

TEST(Judge, OneUnluckySmallFilterDoesNotConvict) {
  const FprModel ideal =
      ModelOf(GeometryOf(MakeCell("block64", 58, 960, 8)), 58);
  EXPECT_EQ(Judge({100'000, {2480}}, ideal, 1), Verdict::kInconclusive);
  EXPECT_EQ(Judge({100'000, {2480, 2300, 2600}}, ideal, 1), Verdict::kWorse);
}

TEST(Judge, ARightMeanOfErraticTrialsDoesNotMatch) {
  Counts counts = {100'000};
  for (int i = 0; i < 1000; ++i)
    counts.false_positives.push_back(i % 2 == 0 ? 500 : 1500);
  EXPECT_TRUE(IsErratic(counts, {0.01, 0}));
  EXPECT_EQ(Judge(counts, {0.01, 0}, 1), Verdict::kInconclusive);
}

TEST(Trial, AbsentKeysAreDistinctAndNoMembers) {
  for (const uint64_t count : {1, 2047, 2049, 9000, 70'000}) {
    Cell cell = MakeCell("classic", 1000, 9600, 7);
    cell.keys = FindKeyGenerator("sequential").value();
    const KeyRange range = Trial::Of(cell, count).NonMembers(count);
    std::set<uint64_t> keys;
    KeyBuffer buffer;
    for (uint64_t i = 0; i < range.num_batches(); ++i) {
      for (const uint64_t key : range.Batch(i, buffer).integers())
        keys.insert(key);
    }
    EXPECT_EQ(keys.size(), count);
    EXPECT_GE(*keys.begin(), cell.num_keys);
    EXPECT_LT(*keys.rbegin(),
              cell.num_keys + std::max<uint64_t>(count, 64'000));
  }
}

// Keys that share a b-bit hash add N / 2^b to F, so N sets the excess.
TEST(Power, AnExcessOf15PercentIsWorseAtDefaultSettings) {
  for (const auto& [fpr, bits] : {std::pair(1e-2, 25), std::pair(1e-4, 32)}) {
    const auto num_keys = static_cast<uint64_t>(std::ldexp(0.15 * fpr, bits));
    const Geometry geometry =
        MakePlan(*FindLayout("classic").value(), {num_keys, fpr})->geometry;
    const Cell cell = MakeCell("classic", num_keys, geometry.num_bits(),
                               geometry.k, "xxh3", "remix", bits);
    const Measurement result = MeasureCell(cell, {.num_cells = 1000}).value();
    EXPECT_NEAR(result.counts.fpr() / fpr, 1.15, 0.04);  // Four errors.
    EXPECT_EQ(result.verdict, Verdict::kWorse);
    EXPECT_TRUE(result.diagnosis.starts_with("hash collisions"))
        << result.diagnosis;
  }
}

TEST(Diagnosis, CollisionsGiveTheWidth) {
  const Cell cell =
      MakeCell("block512", 20'000, 512 * 600, 9, "xxh3", "remix", 20);
  const std::string diagnosis = MeasureCell(cell)->diagnosis;
  EXPECT_TRUE(diagnosis.starts_with("hash collisions")) << diagnosis;
  EXPECT_NE(diagnosis.find("a hash of 20 bits"), std::string::npos)
      << diagnosis;
}

TEST(Diagnosis, UnreachedBits) {
  // In a range of 2^18, these draws are even however they are reduced.
  const std::string hash = Plant("even", [](uint64_t seed, uint64_t key) {
    return DeriveSeed(seed, key) & ~(uint64_t{1} << 46 | 1);
  });
  ExpectCause(MakeCell("classic", 20'000, 1 << 18, 5, hash),
              "unreached bits: 50%");
  ExpectCause(MakeCell("classic", 10'000, 96'000, 7, "division-small"),
              "unreached bits: 9");
}

TEST(Diagnosis, UnevenBlockLoads) {
  const std::string hash = Plant("lopsided", [](uint64_t seed, uint64_t key) {
    return std::min(DeriveSeed(seed, key), DeriveSeed(seed, ~key)) ^
           (DeriveSeed(~seed, key) >> 32);
  });
  ExpectCause(MakeCell("split256", 20'000, 256 * 1000, 8, hash, "remix"),
              "uneven block loads");
}

TEST(Diagnosis, UnevenBitLoads) {
  ExpectCause(MakeCell("classic", 50'000, 600'000, 8, "xxh3", "seeded", 20),
              "uneven bit loads");
}

TEST(Diagnosis, FewerThanKBits) {
  const std::string hash = Plant(
      "seedless", [](uint64_t, uint64_t key) { return DeriveSeed(0, key); });
  ExpectCause(MakeCell("classic", 20'000, 200'000, 7, hash),
              "fewer than K distinct bits: 100% of keys set at most 1 of 7");
}

TEST(Diagnosis, CorrelatedProbesThoughTheFillIsRight) {
  // Members are hashed ideally. A tenth of the absent keys borrow each draw
  // from a member, but never all from the same one.
  const std::string hash = Plant("borrowing", [](uint64_t seed, uint64_t key) {
    const bool borrows = key >= 20'000 && DeriveSeed(1, key) % 10 == 0;
    return DeriveSeed(seed, borrows ? DeriveSeed(~seed, key) % 20'000 : key);
  });
  Cell cell = MakeCell("classic", 20'000, 200'000, 7, hash);
  cell.keys = FindKeyGenerator("sequential").value();
  ExpectCause(cell, "correlated probes");
}

TEST(Diagnosis, TooGoodIsASymptomToo) {
  // Consecutive keys fill the array in order, and the next ones miss them all.
  const std::string hash =
      Plant("identity", [](uint64_t, uint64_t key) { return key << 44 | key; });
  Cell cell = MakeCell("classic", 10'000, 1 << 20, 1, hash);
  cell.keys = FindKeyGenerator("sequential").value();
  const Measurement result = MeasureCell(cell).value();
  EXPECT_EQ(result.verdict, Verdict::kBetter);
  EXPECT_TRUE(result.diagnosis.starts_with("unreached bits"))
      << result.diagnosis;
}

TEST(Diagnosis, FalseNegatives) {
  const std::string hash = Plant("fickle", [](uint64_t seed, uint64_t) {
    static std::atomic<uint64_t> calls = 0;
    return DeriveSeed(seed, calls++);
  });
  ExpectCause(MakeCell("classic", 1000, 10'000, 2, hash), "false negatives");
}

TEST(Effort, ReachesThePrecisionOrNamesTheBudget) {
  const Cell cell = MakeCell("block64", 50, 512, 4);
  const Measurement precise = MeasureCell(cell, {{.precision = 0.01}}).value();
  EXPECT_LE(precise.interval.high - precise.interval.low,
            0.02 * precise.counts.fpr());
  EXPECT_EQ(precise.limit, Limit::kNone);

  const Measurement poor =
      MeasureCell(cell, {{.precision = 0.01, .budget = 100'000}}).value();
  EXPECT_LE(poor.counts.total_queries(), 100'000U);
  EXPECT_EQ(poor.limit, Limit::kBudget);
}

TEST(MeasureCell, FillReachesAnFThatQueriesCannot) {
  const Measurement result =
      MeasureCell(MakeCell("classic", 20'000, 1'200'000, 40),
                  {{.trials = 4, .queries = 1000}})
          .value();
  EXPECT_LT(result.ideal.mean, 1e-12);
  EXPECT_EQ(result.verdict, Verdict::kInconclusive);
  EXPECT_NEAR(result.counts.fill.value_or(BloomFill()).fpr / result.ideal.mean,
              1, 4 * std::sqrt(result.ideal.relative_variance / 4));
}

TEST(MeasureCell, ProgressIsReportedWithinATrialAndAddsUpToOne) {
  std::vector<double> shares;
  const OnProgress record = [&](double share) { shares.push_back(share); };
  ASSERT_TRUE(MeasureCell(MakeCell("block64", 1000, 8192, 4),
                          {{.trials = 2, .queries = 5'000'000}, 1, 1, record})
                  .ok());
  EXPECT_LT(*std::max_element(shares.begin(), shares.end()), 0.2);
  EXPECT_NEAR(std::reduce(shares.begin(), shares.end()), 1, 1e-12);
}

TEST(Trial, AFilterBuiltElsewhereIsAskedForItsMembersAndAbsentKeys) {
  const Cell cell = MakeCell("classic", 20'000, 200'000, 7);
  KeyBuffer buffer;
  const KeyBatch members = cell.keys->Get(/*seed=*/5, 0, cell.num_keys, buffer);
  const auto filter = cell.spec.type->Build(cell.spec, {}, members).value();
  Counts counts = {.queries_per_trial = 200'000};
  AddTrialOn(*filter, cell, /*keys_seed=*/5, counts);
  EXPECT_EQ(counts.false_negatives, 0U);
  const double expected = filter->AsBloom()->FprFromFill();
  EXPECT_NEAR(counts.fpr(), expected, 4 * std::sqrt(expected / 200'000));
  filter->Clear();
  AddTrialOn(*filter, cell, /*keys_seed=*/5, counts);
  EXPECT_EQ(counts.false_negatives, cell.num_keys);
}

TEST(MeasureCell, ThreadsChangeNoCount) {
  for (const Cell& cell : {MakeCell("split512", 5000, 512 * 80, 8),
                           MakeCell("classic", 300'000, 1 << 28, 1)}) {
    const Effort effort = {.trials = 3, .queries = 100'000};
    EXPECT_EQ(MeasureCell(cell, {effort, 1, 1})->counts.false_positives,
              MeasureCell(cell, {effort, 1, 7})->counts.false_positives);
  }
}

}  // namespace
}  // namespace bloomlab
