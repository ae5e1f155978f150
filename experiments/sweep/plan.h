// The cells of a sweep, in an order that depends on its suite alone.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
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

struct SweepPlan {
  std::vector<SweepCell> cells;  // cells[i].label.index is i.
  LeftOut left_out;
  // The checksums of each key file, one for each way in which it was read.
  std::map<std::string, std::string> key_files;
  std::vector<std::shared_ptr<const KeySource>> sources;  // Of the cells.
};

// Reads the key files, from `key_paths` for the names that it has. Fails if no
// cell remains.
absl::StatusOr<SweepPlan> PlanSweep(
    const Suite& suite, const Target& target,
    const std::map<std::string, std::string>& key_paths = {});

}  // namespace bloomlab
