// From the grids of a benchmark suite to the filters and tasks to time.

#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/run/key_input.h"
#include "bloomlab/experiments/run/settings.h"

namespace bloomlab {

// About three hours' work at the default effort.
inline constexpr size_t kMaxBenchRows = 100'000;

struct BenchPlan {
  KeyCache keys;
  std::vector<Entry> entries;  // Each passes CheckEntry.
  size_t num_rows = 0;
  LeftOut left_out;
};

// Fails if nothing is left to time.
absl::StatusOr<BenchPlan> PlanBench(const std::vector<Settings>& grids);

}  // namespace bloomlab
