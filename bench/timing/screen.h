// Finds the fastest of many filters, for a race and for `compare`: all are
// screened briefly, and the finalists are then timed together.

#pragma once

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/filter_timing.h"

namespace bloomlab {

// The rows, timed briefly and in the order of their fastest repetition, which
// other work on the machine disturbed least.
absl::StatusOr<std::vector<Timing>> Screen(std::vector<Timing> rows,
                                           TimingOptions options);

struct Final {
  // From the screened rows to those that the finalists are timed on.
  std::function<absl::StatusOr<std::vector<Timing>>(const std::vector<Timing>&)>
      choose;
  // If given, filters above 16 MiB are timed five at a time, in heats. The two
  // with the lookups of least cost go on to the next.
  std::function<double(const Timing&)> cost = {};
};

// The finalists' rows. Times of different rounds are not comparable. The last
// round is the final, and earlier ones have the case "heat".
absl::StatusOr<std::vector<Timing>> ScreenThenTime(std::vector<Timing> rows,
                                                   const Final& final,
                                                   const TimingOptions& options,
                                                   Timer& timer);

}  // namespace bloomlab
