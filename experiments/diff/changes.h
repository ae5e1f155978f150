// Whether a measurement differs between two runs by more than their noise.
// docs/benchmarks.md gives the reasoning.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

enum class Direction : uint8_t { kSame, kWorse, kBetter };

// A difference, new minus base, of something that should be small.
struct Change {
  double size;
  double deviation;  // Its standard deviation if nothing had changed.

  // Worse or better only if it is past `least_size` and significant as one of
  // `num_tests`, which together risk a false alarm once in 200 times.
  Direction Judge(size_t num_tests, double least_size = 0) const;
};

// Between two rows of results.csv, or two of timings.csv.
Change FprChange(const Row& base, const Row& next);

// The logarithm of the ratio of times, less that of the machine's own slowing.
Change TimeChange(const Row& base, const Row& next);

// The mean of such changes, in which the steadier ones weigh more.
Change OverallTimeChange(const std::vector<Change>& changes);

}  // namespace bloomlab
