// Timed rows as timings.csv, whose columns docs/benchmarks.md explains, and as
// a table to read.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/bench/timing/timing.h"
#include "bloomlab/experiments/run/run_folder.h"

namespace bloomlab {

// Writes timings.csv and, beside it, Google Benchmark's benchmark.json.
absl::Status WriteTimings(const RunFolder& folder,
                          const std::vector<Timing>& rows, const Timer& timer);

// A table with the columns in which the rows differ, under those they share.
std::string SummarizeTimings(const std::vector<Timing>& rows);

}  // namespace bloomlab
