// The rows of timings.csv, whose columns docs/benchmarks.md explains.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/run/run_folder.h"

namespace bloomlab {

// Whether its threads outnumber the cores that this process may use.
bool IsOversubscribed(const Task& task);

Row TimingRow(const Timing& timing, const AskedSize& asked = {});

// Writes timings.csv and, beside it, Google Benchmark's benchmark.json.
absl::Status WriteTimings(RunFolder& folder, const Rows& rows,
                          const Timer& timer);

// A table of the axes on which the rows differ, under those that they share.
std::string SummarizeTimings(const Rows& rows);

}  // namespace bloomlab
