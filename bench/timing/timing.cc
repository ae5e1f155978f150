#include "bloomlab/bench/timing/timing.h"

#include <alloca.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <ctime>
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

double Quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  const double place = share * static_cast<double>(samples.size() - 1);
  return std::lerp(samples[static_cast<size_t>(place)],
                   samples[static_cast<size_t>(std::ceil(place))],
                   place - std::floor(place));
}

// A kernel's speed can depend by a quarter on the address of its stack, which
// differs between processes. So each repetition shifts the stack, within 1 MiB.
[[gnu::noinline]] absl::Status Repeat(const TimedCase& timed, size_t number,
                                      benchmark::State& state) {
  void* shift = alloca(16 * (1 + number * 40503 % 65536));
  benchmark::DoNotOptimize(shift);
  timed.warm_up();
  std::vector<double> laps_ns;
  for ([[maybe_unused]] auto iteration : state) {
    const Lap lap = timed.lap();
    state.SetIterationTime(lap.seconds);
    laps_ns.push_back(1e9 * lap.seconds / static_cast<double>(lap.num_keys));
  }
  state.counters[kCounter] = Quantile(std::move(laps_ns), 0.5);
  return timed.check();
}

// Work that no change to this program makes faster or slower.
TimedCase Yardstick() {
  const auto lap = [bytes = std::vector<Bytef>(1 << 14, 1)] {
    return TimeLap(bytes.size(), [&] {
      uLong sum = adler32_z(1, bytes.data(), bytes.size());
      benchmark::DoNotOptimize(sum);
    });
  };
  return {.name = "yardstick",
          .lap = lap,
          .effort = {.repetitions = 31, .seconds = 0.0003}};
}

Speed Summarize(const std::vector<double>& samples) {
  return {.ns_per_key = Quantile(samples, 0.5),
          .ns_low = Quantile(samples, 0.25),
          .ns_high = Quantile(samples, 0.75),
          .ns_min = Quantile(samples, 0),
          .repetitions = static_cast<int>(samples.size())};
}

}  // namespace

double ThreadCpuSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) +
         1e-9 * static_cast<double>(now.tv_nsec);
}

absl::StatusOr<std::vector<Speed>> Timer::Run(
    const std::vector<TimedCase>& cases) {
  std::vector<Speed> speeds;
  if (cases.empty()) return speeds;
  Interleave();
  absl::Status checks;
  const auto enrol = [&](const TimedCase& timed, double weight) {
    // The first calls only find the number of laps; progress ignores the last.
    auto body = [&, weight, calls = 0](benchmark::State& state) mutable {
      checks.Update(Repeat(timed, calls, state));
      const int repetitions = timed.effort.repetitions;
      if (calls++ < repetitions) on_progress_(weight / repetitions);
    };
    benchmark::RegisterBenchmark(timed.name.c_str(), body)
        ->UseManualTime()
        ->MinTime(timed.effort.seconds)
        ->Repetitions(timed.effort.repetitions)
        ->ReportAggregatesOnly(false);
  };
  const TimedCase yardstick = Yardstick();
  for (const TimedCase& timed : cases) enrol(timed, 1);
  enrol(yardstick, 0);
  Collector collector(cases.size() + 1);
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();
  if (!checks.ok()) return checks;
  if (collector.samples().back().empty()) {
    return absl::FailedPreconditionError(
        "Google Benchmark ran nothing; unset its BENCHMARK_ variables");
  }

  const Speed machine = Summarize(collector.samples().back());
  for (size_t i = 0; i < cases.size(); ++i) {
    speeds.push_back(Summarize(collector.samples()[i]));
    speeds.back().yardstick = machine.ns_per_key;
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
