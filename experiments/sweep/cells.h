// The cells of a sweep, in an order that depends on its suite alone.

#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/run/suite.h"
#include "bloomlab/experiments/sweep/results.h"

namespace bloomlab {

// What a sweep's suite may set: all that decides the counts.
std::vector<Option> SweepKeys();

struct SweepCell {
  CellLabel label;
  Cell cell;
  Effort effort;
};

struct Sweep {
  KeyCache keys;
  std::vector<SweepCell> cells = {};  // cells[i].label.index is i.
  LeftOut left_out = {};
};

// Reads the key files through `keys`. Fails if no cell remains.
absl::StatusOr<Sweep> ExpandSweep(const Suite& suite, const Target& target,
                                  KeyCache keys = KeyCache());

}  // namespace bloomlab
