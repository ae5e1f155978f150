// Times a sweep against the same sweep on Boost.Bloom's bulk calls, with keys
// made in a plain way and in a tuned one. Each makes fresh keys for a trial,
// inserts them, checks that none is missed and counts false positives. Only
// ours also computes theory, intervals, verdicts and fill.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <boost/bloom.hpp>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "bloomlab/experiments/sweep/runner.h"

namespace bloomlab {
namespace {

constexpr uint64_t kTrials = 2;
constexpr uint64_t kQueries = 1'000'000;

using Keys = std::vector<uint64_t>;

// A whole vector from the standard generator.
class PlainKeys {
 public:
  PlainKeys(uint64_t seed, uint64_t count) : keys_(count) {
    std::generate(keys_.begin(), keys_.end(), std::mt19937_64(seed));
  }

  void ForEachBatch(const auto& visit) const { visit(keys_); }

 private:
  Keys keys_;
};

// Batches that stay in the cache, from a generator that the compiler
// vectorises.
struct TunedKeys {
  uint64_t seed;
  uint64_t count;

  void ForEachBatch(const auto& visit) const {
    Keys keys;
    for (uint64_t done = 0; done < count; done += keys.size()) {
      keys.resize(std::min<uint64_t>(2048, count - done));
      uint64_t index = (seed << 40) + done;
      for (uint64_t& key : keys) key = DeriveSeed(0, index++);
      visit(keys);
    }
  }
};

template <class Filter>
uint64_t CountPassing(const Filter& filter, const auto& source) {
  uint64_t total = 0;
  source.ForEachBatch([&](const Keys& keys) {
    uint64_t passing = 0;
    filter.may_contain(keys.begin(), keys.end(),
                       [&](uint64_t, bool passes) { passing += passes; });
    total += passing;
  });
  return total;
}

template <class Source, class Filter>
void BoostCell(benchmark::State& state, uint64_t num_keys, int bits_per_key) {
  for (uint64_t trial = 0; trial < kTrials; ++trial) {
    Filter filter(num_keys * bits_per_key);
    const Source members = {2 * trial, num_keys};
    members.ForEachBatch(
        [&](const Keys& keys) { filter.insert(keys.begin(), keys.end()); });
    if (CountPassing(filter, members) != num_keys) {
      state.SkipWithError("a member was missed");
    }
    state.counters["false_positives"] += static_cast<double>(
        CountPassing(filter, Source{2 * trial + 1, kQueries}));
  }
}

template <size_t kK>
using Classic = boost::bloom::filter<uint64_t, kK>;
template <size_t kK>
using Block512 =
    boost::bloom::filter<uint64_t, 1, boost::bloom::block<uint64_t[8], kK>>;
template <size_t kK>
using Split256 =
    boost::bloom::filter<uint64_t, 1, boost::bloom::fast_multiblock32<kK>>;

template <class Source, template <size_t> class Filter, size_t... kKs>
void BoostSweep(benchmark::State& state) {
  for (auto _ : state) {
    state.counters["false_positives"] = 0;
    for (const int bits_per_key : {6, 8, 10, 12}) {
      (BoostCell<Source, Filter<kKs>>(state, state.range(0), bits_per_key),
       ...);
    }
  }
}

absl::Status RunSuite(const Suite& suite, int num_threads,
                      double& false_positives) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Sweep sweep,
                            ExpandSweep(suite, Targets().front()));
  const SweepRunner runner(sweep, Shard().Indices(sweep.cells.size()),
                           num_threads);
  false_positives = 0;
  return runner.Run([&](const Row& row) {
    false_positives += row["false_positives"].number();
    return absl::OkStatus();
  });
}

void OurSweep(benchmark::State& state, const char* layout,
              const std::vector<std::string>& ks) {
  Suite suite;
  suite.grids.emplace_back().values = {{"layout", {layout}},
                                       {"n", {std::to_string(state.range(0))}},
                                       {"bits-per-key", {"6,8,10,12"}},
                                       {"k", ks},
                                       {"trials", {std::to_string(kTrials)}},
                                       {"queries", {std::to_string(kQueries)}}};
  for (auto _ : state) {
    if (!RunSuite(suite, static_cast<int>(state.range(1)),
                  state.counters["false_positives"].value)
             .ok()) {
      state.SkipWithError("the sweep failed");
    }
  }
}

template <template <size_t> class Filter, size_t... kKs>
void Register(const char* layout) {
  const std::vector<std::string> ks = {std::to_string(kKs)...};
  const auto name = [&](const char* library) {
    return std::string(layout) + "/" + library;
  };
  const std::vector<int64_t> sizes = {100'000, 1'000'000};
  for (const auto& [library, sweep] :
       {std::pair("boost_plain", &BoostSweep<PlainKeys, Filter, kKs...>),
        std::pair("boost_tuned", &BoostSweep<TunedKeys, Filter, kKs...>)}) {
    benchmark::RegisterBenchmark(name(library), sweep)
        ->ArgNames({"n"})
        ->ArgsProduct({sizes})
        ->UseRealTime();
  }
  benchmark::RegisterBenchmark(name("bloomlab"), OurSweep, layout, ks)
      ->ArgNames({"n", "threads"})
      ->ArgsProduct({sizes, {1, 2}})
      ->UseRealTime();
}

}  // namespace
}  // namespace bloomlab

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  bloomlab::Register<bloomlab::Classic, 2, 4, 6, 8, 10>("classic");
  bloomlab::Register<bloomlab::Block512, 2, 4, 6, 8, 10>("block512");
  bloomlab::Register<bloomlab::Split256, 8>("split256");
  benchmark::RunSpecifiedBenchmarks();
}
