// From the grids of a benchmark suite to the rows to time.

#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/experiments/run/grid.h"

namespace bloomlab {

struct BenchRows {
  std::vector<Timing> rows;   // They pass CheckRows.
  std::vector<Point> points;  // By Subject::id.
  LeftOut left_out;
};

// Fails if nothing is left to time.
absl::StatusOr<BenchRows> ExpandBench(std::vector<Settings> grids,
                                      KeyCache& keys);

}  // namespace bloomlab
