// The cells of a sweep, in an order that depends on its suite alone.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/run/suite.h"
#include "bloomlab/experiments/sweep/results.h"

namespace bloomlab {

// What a sweep's suite may set: all that decides the counts.
std::vector<Option> SweepKeys();

// Every count-th cell, from the one with the given number.
struct Shard {
  uint64_t number = 1;  // From 1.
  uint64_t count = 1;

  std::string ToString() const;
  std::vector<uint64_t> Indices(uint64_t num_cells) const;
};

// "3/8"
absl::StatusOr<Shard> ParseShard(std::string_view text);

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
