// The axes that a benchmark has beyond those of a sweep.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

// Every setting of a benchmark's grid, those of a sweep included.
std::vector<Option> BenchOptions();

// kHashes times a layout alone, on ready-made hashes.
enum class Input : uint8_t { kKeys, kHashes };

// None is empty: an axis that was not given holds its default.
struct BenchAxes {
  std::vector<Op> ops;
  std::vector<Api> apis;
  std::vector<double> hit_rates;
  std::vector<uint64_t> threads;
  std::vector<uint64_t> batches;
  std::vector<Input> inputs;
  std::vector<const Target*> targets;

  static absl::StatusOr<BenchAxes> From(const Settings& grid);
};

// From repetitions, min-time and seed, which must be the same in every grid.
absl::StatusOr<TimingOptions> TimingOptionsFrom(
    const std::vector<Settings>& grids);

}  // namespace bloomlab
