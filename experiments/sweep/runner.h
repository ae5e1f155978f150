// Runs some cells of a sweep on many threads, within the memory that there is.
//
// Small cells run side by side. A cell that is a large part of the work, or of
// the memory, runs alone on all threads.

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/sweep/cells.h"

namespace bloomlab {

// Fails if one of the cells cannot fit in memory.
absl::Status CheckMemory(const Sweep& sweep,
                         const std::vector<uint64_t>& indices);

class SweepRunner {
 public:
  // Requires cells that pass CheckMemory. The sweep must outlive the runner.
  SweepRunner(const Sweep& sweep, const std::vector<uint64_t>& indices,
              int max_threads);

  int num_threads() const { return num_threads_; }
  uint64_t PeakBytes() const;
  // From short timings of scaled-down cells; good to a factor of about two.
  absl::StatusOr<double> EstimateSeconds() const;

  // Hands each cell's row to `sink`, one at a time and in any order.
  absl::Status Run(const std::function<absl::Status(Row)>& sink) const;

 private:
  struct Job {
    const SweepCell* cell;
    Schedule schedule;
  };

  int ThreadsThatFit(const Cell& cell) const;

  uint64_t num_cells_;  // Of the whole sweep.
  int num_threads_ = 1;
  uint64_t base_bytes_;
  uint64_t free_bytes_;
  double total_work_ = 0;
  std::vector<Job> jobs_;  // Those that run alone, then the rest by size.
  size_t num_alone_ = 0;
};

}  // namespace bloomlab
