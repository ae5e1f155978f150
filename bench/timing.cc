#include "bloomlab/bench/timing.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "benchmark/benchmark.h"
#include "nlohmann/json.hpp"

namespace bloomlab {
namespace {

constexpr char kCounter[] = "ns_per_key";

// Writes the JSON report, and keeps the time of each repetition.
class Collector final : public benchmark::JSONReporter {
 public:
  explicit Collector(size_t num_cases) : samples_(num_cases) {
    SetOutputStream(&json_);
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      samples_[run.family_index].push_back(run.counters.at(kCounter));
    }
    JSONReporter::ReportRuns(runs);
  }

  std::string json() const { return json_.str(); }
  const std::vector<std::vector<double>>& samples() const { return samples_; }

 private:
  std::ostringstream json_;
  std::vector<std::vector<double>> samples_;
};

// Google Benchmark takes this setting only as a flag.
void Interleave() {
  static char program[] = "bloomlab";
  static char flag[] = "--benchmark_enable_random_interleaving=true";
  char* argv[] = {program, flag, nullptr};
  int argc = 2;
  benchmark::Initialize(&argc, argv);
}

absl::Status Repeat(const TimedCase& timed, benchmark::State& state) {
  timed.warm_up();
  Lap total = {0, 0};
  for ([[maybe_unused]] auto iteration : state) {
    const Lap lap = timed.lap();
    state.SetIterationTime(lap.seconds);
    total = {total.num_keys + lap.num_keys, total.seconds + lap.seconds};
  }
  state.counters[kCounter] =
      1e9 * total.seconds / static_cast<double>(total.num_keys);
  return timed.check();
}

Speed Summarize(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(samples.size() - 1);
    return std::lerp(samples[static_cast<size_t>(place)],
                     samples[static_cast<size_t>(std::ceil(place))],
                     place - std::floor(place));
  };
  return {.ns_per_key = quantile(0.5),
          .ns_low = quantile(0.25),
          .ns_high = quantile(0.75),
          .ns_min = samples.front(),
          .repetitions = static_cast<int>(samples.size())};
}

}  // namespace

absl::StatusOr<std::vector<Speed>> Timer::Run(
    const std::vector<TimedCase>& cases) {
  std::vector<Speed> speeds;
  if (cases.empty()) return speeds;
  Interleave();
  absl::Status checks;
  for (const TimedCase& timed : cases) {
    // The first calls only find the number of laps; progress ignores the last.
    auto body = [&, calls = 0](benchmark::State& state) mutable {
      checks.Update(Repeat(timed, state));
      const int repetitions = timed.effort.repetitions;
      if (calls++ < repetitions) on_progress_(1.0 / repetitions);
    };
    benchmark::RegisterBenchmark(timed.name.c_str(), body)
        ->UseManualTime()
        ->MinTime(timed.effort.seconds)
        ->Repetitions(timed.effort.repetitions)
        ->ReportAggregatesOnly(false);
  }
  Collector collector(cases.size());
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();
  if (!checks.ok()) return checks;

  for (const std::vector<double>& samples : collector.samples()) {
    if (samples.empty()) {
      return absl::FailedPreconditionError(
          "Google Benchmark ran nothing; unset its BENCHMARK_ variables");
    }
    speeds.push_back(Summarize(samples));
  }
  reports_.push_back(collector.json());
  return speeds;
}

std::string Timer::Json() const {
  nlohmann::json merged = {{"benchmarks", nlohmann::json::array()}};
  for (const std::string& text : reports_) {
    nlohmann::json report = nlohmann::json::parse(text);
    merged.emplace("context", report["context"]);
    for (nlohmann::json& run : report["benchmarks"]) {
      merged["benchmarks"].push_back(std::move(run));
    }
  }
  return merged.dump() + '\n';
}

}  // namespace bloomlab
