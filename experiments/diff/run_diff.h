// Whether times and F differ between two runs of one suite by more than their
// noise. docs/benchmarks.md gives the reasoning.

#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace bloomlab {

struct RunDiff {
  bool got_worse;
  std::string markdown;
};

// `threshold` is the slowdown, as a share, that is tolerated even if it is
// sure. Fails if the runs cannot be compared: they are of different kinds, the
// new one lacks rows of the base, or their times are from different machines.
absl::StatusOr<RunDiff> DiffRuns(const std::string& base_folder,
                                 const std::string& new_folder,
                                 double threshold);

}  // namespace bloomlab
