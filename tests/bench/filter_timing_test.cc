#include "bloomlab/bench/timing/filter_timing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bloomlab/bench/keys/generators/fixed_length_keys.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/timing/adapter_type.h"
#include "bloomlab/bench/timing/screen.h"
#include "bloomlab/bench/timing/stretched_keys.h"
#include "bloomlab/bench/timing/workload.h"
#include "bloomlab/filters/filter.h"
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

// A Bloom filter with a fault in its calls.
class Faulty final : public AnyFilter {
 public:
  Faulty(const FilterSpec& spec, std::unique_ptr<AnyFilter> filter, Fault fault)
      : AnyFilter(spec), filter_(std::move(filter)), fault_(fault) {}

  absl::Status Insert(KeyBatch keys, Api api) override {
    if (fault_ == Fault::kSingleInsertDropsKeys && api == Api::kSingle) {
      keys = keys.Slice(keys.size() / 20, keys.size());
    }
    const absl::Status status = filter_->Insert(keys, api);
    if (fault_ == Fault::kInsertSetsOtherBits && !keys.empty()) {
      for (uint64_t& word : AsBloom()->mutable_words()) word |= word >> 1;
    }
    return status;
  }

  void MayContain(KeyBatch keys, std::span<bool> found,
                  Api api) const override {
    filter_->MayContain(keys, found, api);
    if (fault_ == Fault::kFindsNothing || fault_ == Fault::kFindsEverything ||
        (fault_ == Fault::kSingleLookupFindsEverything &&
         api == Api::kSingle)) {
      std::ranges::fill(found, fault_ != Fault::kFindsNothing);
    }
  }

  void Clear() override { filter_->Clear(); }
  std::span<const std::byte> bytes() const override { return filter_->bytes(); }
  Filter* AsBloom() override { return filter_->AsBloom(); }

 private:
  std::unique_ptr<AnyFilter> filter_;
  Fault fault_;
};

// The classic layout with a fault, or as a static type that fills up.
class TestType final : public FilterType {
 public:
  explicit TestType(Fault fault, bool inserts = true)
      : FilterType({.name = "test",
                    .summary = "",
                    .inserts = inserts,
                    .fills_up = !inserts}),
        fault_(fault) {}

  uint64_t BitsStep(int) const override { return 1; }
  double IdealFpr(const FilterSpec& spec, uint64_t num_keys) const override {
    return classic_.IdealFpr(spec, num_keys);
  }
  absl::StatusOr<std::unique_ptr<AnyFilter>> BuildFromStream(
      const FilterSpec& spec, const BuildOptions& options,
      KeyStream keys) const override {
    auto filter = std::make_unique<Faulty>(
        spec,
        *classic_.Build(
            {&classic_, spec.num_bits, spec.parameter, spec.strategy}, options),
        fault_);
    size_t count = 0;
    keys([&](KeyBatch batch) {
      EXPECT_TRUE(filter->Insert(batch, Api::kBatch).ok());
      count += batch.size();
    });
    build_sizes.insert(count);
    return filter;
  }

  mutable std::multiset<size_t> build_sizes;

 private:
  const FilterType& classic_ = **FindFilterType("classic");
  Fault fault_;
};

Subject SubjectOf(const FilterType& type, uint64_t num_keys,
                  const char* hash = "xxh3") {
  return {{&type, 10 * num_keys, 7, *FindStrategy(hash)},
          &KeyGenerators().front(),
          num_keys};
}

absl::StatusOr<std::vector<Timing>> Time(const Subject& subject,
                                         const std::vector<Task>& tasks) {
  std::vector<Timing> rows;
  for (const Task& task : tasks) rows.push_back({subject, task});
  Timer timer;
  BLOOMLAB_RETURN_IF_ERROR(TimeRows(rows, {.effort = kBrief}, timer));
  return rows;
}

absl::StatusOr<std::vector<Timing>> Time(const char* hash, Fault fault) {
  const TestType type(fault);
  return Time(SubjectOf(type, 20'000, hash), {{Op::kInsert, Api::kSingle},
                                              {Op::kLookup, Api::kSingle, 0.5},
                                              {Op::kLookup, Api::kBatch, 0, 2},
                                              {Op::kHash}});
}

TEST(TimeRows, EveryRowHasItsMeasuredFpr) {
  const std::vector<Timing> rows = Time("xxh3", Fault::kNone).value();
  ASSERT_EQ(rows.size(), 4);
  for (const Timing& row : rows) {
    EXPECT_GT(row.speed.ns_per_key, 0);
    const double deviation = std::sqrt(0.00819 / row.fpr.queries);
    EXPECT_NEAR(row.fpr.fpr(), 0.00819, 5 * deviation);
    EXPECT_TRUE(row.fpr.near_model);
  }
}

TEST(TimeRows, AWrongFilterGetsNoTime) {
  for (const Fault fault :
       {Fault::kFindsEverything, Fault::kFindsNothing,
        Fault::kSingleLookupFindsEverything, Fault::kSingleInsertDropsKeys,
        Fault::kInsertSetsOtherBits}) {
    EXPECT_TRUE(absl::IsInternal(Time("xxh3", fault).status()))
        << static_cast<int>(fault);
  }
}

TEST(TimeRows, AWeakHashIsTimedAndMarked) {
  const Timing row = Time("division-small", Fault::kNone).value().front();
  EXPECT_GT(row.fpr.fpr(), 0.5);
  EXPECT_FALSE(row.fpr.near_model);
}

TEST(TimeRows, AStaticTypeIsBuiltFromJustItsNKeys) {
  for (const auto& [num_keys, num_members] :
       {std::pair(500u, 500u), {30'000, 4096}}) {
    const TestType type(Fault::kNone, /*inserts=*/false);
    Subject subject = SubjectOf(type, num_keys);
    subject.num_members = num_members;
    const auto rows = Time(subject, {{Op::kInsert}, {Op::kLookup}}).value();
    EXPECT_GE(type.build_sizes.size(), kBrief.repetitions);
    EXPECT_EQ(type.build_sizes.count(num_keys), type.build_sizes.size());
    // Of 2,500 false positives, so a standard deviation of 2%.
    EXPECT_NEAR(rows[0].fpr.fpr() / rows[0].fpr.model, 1, 0.12);
  }
}

TEST(TimeRows, ABloomFilterWithFewMembersIsAsFullAsItsN) {
  for (const Layout* layout : Layouts()) {
    Subject subject = {
        layout->Size({1'000'000, {}, 8'000'003, 8}, *FindStrategy("xxh3"))
            ->spec,
        &KeyGenerators().front(), 1'000'000};
    subject.num_members = 1000;
    const CheckedFpr fpr = Time(subject, {{Op::kLookup}}).value()[0].fpr;
    EXPECT_GT(fpr.model, 0.02);
    // Of 2,500 false positives, so a standard deviation of 2%.
    EXPECT_NEAR(fpr.fpr() / fpr.model, 1, 0.1) << layout->name;
  }
}

TEST(ScreenThenTime, TheCheapestOfAHeatAdvance) {
  // Large by its spec alone, so that it goes into heats.
  const FilterType& classic = **FindFilterType("classic");
  const AdapterType large(
      "large", {.fpr =
                    [&](const FilterSpec&, uint64_t n) {
                      return classic.IdealFpr(SubjectOf(classic, n).spec, n);
                    },
                .create =
                    [&](const FilterSpec&, const BuildOptions& options) {
                      return classic.Build(SubjectOf(classic, 5000).spec,
                                           options);
                    }});
  std::vector<Timing> finalists;
  for (size_t id = 0; id < 7; ++id) {
    Subject subject = SubjectOf(large, 5000);
    subject.spec.num_bits = (1 << 27) + 512;
    subject.id = id;
    finalists.push_back({subject, {Op::kLookup}});
  }
  const Final final = {
      .choose = [&](const std::vector<Timing>&) { return finalists; },
      .cost =
          [](const Timing& row) {
            return row.subject.id % 2 == 1 ? 0.0 : 1.0;
          }};
  Timer timer;
  std::map<int, std::set<size_t>> rounds;
  const TimingOptions options = {
      .effort = kBrief, .fpr_effort = {.members = 0}, .max_warm_up_seconds = 0};
  const auto rows = ScreenThenTime({}, final, options, timer).value();
  for (const Timing& row : rows) rounds[row.round].insert(row.subject.id);
  EXPECT_EQ(rounds,
            (decltype(rounds){{0, {0, 1, 2, 3, 4}}, {1, {1, 3, 5, 6}}}));
}

TEST(StretchedKeys, AreDistinctAndAsLongAsTheSample) {
  const KeyGenerator sample(
      {.name = "few",
       .summary = "",
       .generate =
           [](uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
             return (*FindKeyGenerator("digits"))->Get(0, first, count, buffer);
           },
       .capacity = 100,
       .max_string_bytes = 8});
  KeyBuffer buffer;
  const auto keys = StretchedKeys(sample).Get(0, 50, 5000, buffer).strings();
  EXPECT_EQ(keys.front(), "00000050");
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 5000);
  for (const std::string_view key : keys) EXPECT_EQ(key.size(), 8);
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
