#include "bloomlab/bench/timing/filter_timing.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bloomlab/bench/keys/generators/fixed_length_keys.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/timing/filter_contender.h"
#include "bloomlab/bench/timing/workload.h"
#include "gtest/gtest.h"

namespace bloomlab {
namespace {

constexpr TimingEffort kBrief = {.repetitions = 3, .seconds = 1e-5};

TEST(Timer, ReportsWhatTheLapsReport) {
  // Each repetition is one lap, of 1 to 5 s for 10^9 keys.
  double seconds = 0;
  const TimedCase rising = {
      .name = "rising",
      .lap = [&] { return Lap{1'000'000'000, ++seconds}; },
      .effort = {.repetitions = 5, .seconds = 0.1}};
  Timer timer;
  const Speed speed = timer.Run({rising}).value()[0];
  EXPECT_DOUBLE_EQ(speed.ns_min, 1);
  EXPECT_DOUBLE_EQ(speed.ns_low, 2);
  EXPECT_DOUBLE_EQ(speed.ns_per_key, 3);
  EXPECT_DOUBLE_EQ(speed.ns_high, 4);
  EXPECT_NE(timer.Json().find("rising"), std::string::npos);
}

TEST(Timer, InterleavesRepetitions) {
  std::string order;
  std::vector<TimedCase> cases;
  for (const char name : {'a', 'b'}) {
    cases.push_back({.name = {name},
                     .lap = [] { return Lap{1, 1}; },
                     .warm_up = [&order, name] { order += name; },
                     .effort = {.repetitions = 30, .seconds = 0.1}});
  }
  ASSERT_TRUE(Timer().Run(cases).ok());
  // Both occur in all but 2 of the 10^17 orders.
  EXPECT_NE(order.find("ab"), std::string::npos);
  EXPECT_NE(order.find("ba"), std::string::npos);
}

enum class Fault : uint8_t {
  kNone,
  kFindsEverything,
  kFindsNothing,
  kSingleLookupFindsEverything,
  kSingleInsertDropsKeys,
  kInsertSetsOtherBits,
};

class Faulty final : public FilterContender {
 public:
  Faulty(Filter filter, Fault fault)
      : FilterContender(std::move(filter), Input::kKeys), fault_(fault) {}

  void Insert(KeyBatch keys, Api api) override {
    if (fault_ == Fault::kSingleInsertDropsKeys && api == Api::kSingle) {
      keys = keys.Slice(keys.size() / 20, keys.size());
    }
    FilterContender::Insert(keys, api);
    if (fault_ == Fault::kInsertSetsOtherBits) {
      for (uint64_t& word : filter().mutable_words()) word |= word >> 1;
    }
  }

  void Lookup(KeyBatch keys, Api api, bool* found) const override {
    FilterContender::Lookup(keys, api, found);
    if (fault_ == Fault::kFindsNothing || fault_ == Fault::kFindsEverything ||
        (fault_ == Fault::kSingleLookupFindsEverything &&
         api == Api::kSingle)) {
      std::fill_n(found, keys.size(), fault_ != Fault::kFindsNothing);
    }
  }

 private:
  Fault fault_;
};

absl::StatusOr<std::vector<Timing>> Time(const std::string& hash, Fault fault) {
  const auto make = [&](uint64_t num_bits) {
    const FilterOptions options = {
        .num_bits = num_bits, .k = 7, .layout = "classic", .hash = hash};
    return std::make_unique<Faulty>(Filter::Create(options).value(), fault);
  };
  const Entry entry = {.make = make,
                       .num_bits = 200'000,
                       .keys = &KeyGenerators().front(),
                       .num_keys = 20'000,
                       .tasks = {{Op::kInsert, Api::kSingle},
                                 {Op::kLookup, Api::kSingle, 0.5},
                                 {Op::kLookup, Api::kBatch, 0, 2},
                                 {Op::kHash}}};
  Timer timer;
  return TimeEntries({entry}, {.effort = kBrief}, timer);
}

TEST(TimeEntries, EveryRowHasItsMeasuredFpr) {
  const std::vector<Timing> rows = Time("xxh3", Fault::kNone).value();
  ASSERT_EQ(rows.size(), 4);
  for (const Timing& row : rows) {
    EXPECT_GT(row.speed.ns_per_key, 0);
    const double deviation = std::sqrt(0.00819 / row.fpr.queries);
    EXPECT_NEAR(row.fpr.fpr(), 0.00819, 5 * deviation);
    EXPECT_TRUE(row.fpr.near_model);
  }
}

TEST(TimeEntries, AWrongFilterGetsNoTime) {
  for (const Fault fault :
       {Fault::kFindsEverything, Fault::kFindsNothing,
        Fault::kSingleLookupFindsEverything, Fault::kSingleInsertDropsKeys,
        Fault::kInsertSetsOtherBits}) {
    EXPECT_TRUE(absl::IsInternal(Time("xxh3", fault).status()))
        << static_cast<int>(fault);
  }
}

TEST(TimeEntries, AWeakHashIsTimedAndMarked) {
  const Timing row = Time("division-small", Fault::kNone).value().front();
  EXPECT_GT(row.fpr.fpr(), 0.5);
  EXPECT_FALSE(row.fpr.near_model);
}

TEST(Workload, QueriesHitAtTheirRate) {
  Workload workload(**FindKeyGenerator("words"), 5, 1000, 10'000);
  const auto strings = workload.members().strings();
  const std::set<std::string_view> members(strings.begin(), strings.end());
  for (const double rate : {0.0, 0.3, 1.0}) {
    const Queries& queries = workload.queries(rate);
    const auto count = static_cast<double>(queries.keys.size());
    double hits = 0;
    for (size_t i = 0; i < queries.keys.size(); ++i) {
      ASSERT_EQ(members.contains(queries.keys.strings()[i]),
                queries.is_member[i]);
      hits += queries.is_member[i];
    }
    EXPECT_NEAR(hits / count, rate, 4 * std::sqrt(rate * (1 - rate) / count));
  }
}

TEST(FixedLengthKeys, AreDistinctAndOfTheirLength) {
  for (const size_t num_bytes : {4, 5, 13}) {
    KeyBuffer buffer;
    const auto keys =
        FixedLengthKeys(num_bytes).Get(1, 0, 200'000, buffer).strings();
    EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), keys.size());
    EXPECT_EQ(keys.back().size(), num_bytes);
  }
}

}  // namespace
}  // namespace bloomlab
