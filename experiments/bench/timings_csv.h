// Timed rows as timings.csv, whose columns docs/benchmarks.md explains, and as
// a table to read.

#ifndef BLOOMLAB_EXPERIMENTS_BENCH_TIMINGS_CSV_H_
#define BLOOMLAB_EXPERIMENTS_BENCH_TIMINGS_CSV_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "bloomlab/bench/filter_timing.h"
#include "bloomlab/bench/timing.h"
#include "bloomlab/experiments/run_folder.h"

namespace bloomlab {

inline constexpr char kTimingsFile[] = "timings.csv";

// Writes timings.csv and, beside it, Google Benchmark's benchmark.json.
absl::Status WriteTimings(const RunFolder& folder,
                          const std::vector<Timing>& rows, const Timer& timer);

// A table with the columns in which the rows differ, under those they share.
std::string SummarizeTimings(const std::vector<Timing>& rows);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_BENCH_TIMINGS_CSV_H_
