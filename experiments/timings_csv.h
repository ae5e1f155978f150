// timings.csv, whose columns docs/benchmarks.md explains.

#ifndef BLOOMLAB_EXPERIMENTS_TIMINGS_CSV_H_
#define BLOOMLAB_EXPERIMENTS_TIMINGS_CSV_H_

#include <vector>

#include "absl/status/status.h"
#include "bloomlab/bench/filter_timing.h"
#include "bloomlab/bench/timing.h"
#include "bloomlab/experiments/run_folder.h"

namespace bloomlab {

// Writes timings.csv and, beside it, Google Benchmark's benchmark.json.
absl::Status WriteTimings(const RunFolder& folder,
                          const std::vector<Timing>& rows, const Timer& timer);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_TIMINGS_CSV_H_
