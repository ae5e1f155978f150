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

#pragma once

#include <algorithm>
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

// For work on several threads.
template <class Work>
Lap TimeLapByWallClock(uint64_t num_keys, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  return {num_keys, elapsed.count()};
}

double ThreadCpuSeconds();

// For work on this thread, less any time in which another process had the core.
// The thread's own clock is slow to read, so it only bounds the wall clock.
template <class Work>
Lap TimeLap(uint64_t num_keys, Work work) {
  const double start = ThreadCpuSeconds();
  const Lap lap = TimeLapByWallClock(num_keys, work);
  return {num_keys, std::min(lap.seconds, ThreadCpuSeconds() - start)};
}

struct TimingEffort {
  int repetitions = 15;
  double seconds = 0.004;  // The least that one repetition lasts.
};

// A repetition is warm_up, any number of laps, and check. Only what a lap
// reports counts, so it may prepare its work first. The repetition's time is
// that of its median lap.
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
  // How slow the machine was meanwhile: nanoseconds per byte of zlib's
  // Adler-32.
  double yardstick = 0;
};

// Google Benchmark's state is global: one Run at a time in a process.
class Timer {
 public:
  // `on_progress` gets each finished repetition, as a share of its case.
  explicit Timer(std::function<void(double cases)> on_progress = [](double) {})
      : on_progress_(std::move(on_progress)) {}

  // One speed per case; or, if any check fails, its error and no speed at all.
  absl::StatusOr<std::vector<Speed>> Run(const std::vector<TimedCase>& cases);

  // Google Benchmark's JSON report of every Run so far.
  std::string Json() const;

 private:
  std::function<void(double)> on_progress_;
  std::vector<std::string> reports_;
};

}  // namespace bloomlab
