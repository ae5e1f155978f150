// A progress bar with an estimate, on standard error if that is a terminal.
//
//   Progress progress("sweep", total_work);
//   progress.Advance(work);  // From any thread.
//
// The bar is erased when it is destroyed.

#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace bloomlab {

class Progress {
 public:
  // Work is in any unit that is proportional to time.
  Progress(std::string label, double total_work);
  ~Progress();

  void Advance(double work = 1);

 private:
  using Clock = std::chrono::steady_clock;

  const std::string label_;
  const double total_work_;
  const bool visible_;
  const Clock::time_point start_ = Clock::now();

  std::mutex mutex_;
  double work_ = 0;
  Clock::time_point drawn_ = start_;
};

}  // namespace bloomlab
