// Times pieces of work on Google Benchmark, their repetitions interleaved at
// random so that a change in the machine's speed falls on all of them alike.
//
//   const TimedCase lookups = {.name = "lookup", .lap = [&] {
//     return TimeLap(keys.size(), [&] { filter.MayContain(keys, found); });
//   }};
//   Timer timer;
//   absl::StatusOr<std::vector<Speed>> speeds = timer.Run({lookups, ...});
//
// filter_timing.h builds the cases for filters, and checks their answers.

#ifndef BLOOMLAB_BENCH_TIMING_H_
#define BLOOMLAB_BENCH_TIMING_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace bloomlab {

struct Lap {
  uint64_t num_keys;
  double seconds;
};

template <class Work>
Lap TimeLap(uint64_t num_keys, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  return {num_keys, elapsed.count()};
}

struct TimingEffort {
  int repetitions = 15;
  double seconds = 0.004;  // The least that one repetition lasts.
};

// A repetition is warm_up, any number of laps, and check. Only what a lap
// reports counts, so it may prepare its work first.
struct TimedCase {
  std::string name;
  std::function<Lap()> lap;
  std::function<void()> warm_up = [] {};
  std::function<absl::Status()> check = [] { return absl::OkStatus(); };
  TimingEffort effort = {};
};

// Over the repetitions of a case.
struct Speed {
  double ns_per_key;  // The median,
  double ns_low;      // the quartiles,
  double ns_high;
  double ns_min;  // and the fastest.
  int repetitions;
  // How slow the machine was meanwhile: nanoseconds a byte of zlib's Adler-32.
  double yardstick = 0;
};

// Google Benchmark's state is global: one Run at a time in a process.
class Timer {
 public:
  // `on_progress` hears of each repetition, as a share of its case.
  explicit Timer(std::function<void(double cases)> on_progress = [](double) {})
      : on_progress_(std::move(on_progress)) {}

  // One speed a case; or, if any check fails, its error and no speed at all.
  absl::StatusOr<std::vector<Speed>> Run(const std::vector<TimedCase>& cases);

  // Google Benchmark's JSON report of every Run so far.
  std::string Json() const;

 private:
  std::function<void(double)> on_progress_;
  std::vector<std::string> reports_;
};

}  // namespace bloomlab

#endif  // BLOOMLAB_BENCH_TIMING_H_
