// What a filter is like under ideal hashing: the yardstick of every verdict.

#ifndef BLOOMLAB_EXPERIMENTS_SWEEP_IDEAL_FILTER_H_
#define BLOOMLAB_EXPERIMENTS_SWEEP_IDEAL_FILTER_H_

#include <cstdint>
#include <vector>

#include "bloomlab/filters/layout.h"

namespace bloomlab {

// Each filter has an F of its own, which depends on how its keys fell.
struct IdealFpr {
  double mean;               // The exact F.
  double relative_variance;  // Between filters, over the mean squared.
};

// The variance is approximate: within a tenth for usual filters, and rougher
// for one of a few dozen bits that is nearly full or holds a single key.
IdealFpr IdealFprOf(const Geometry& geometry, uint64_t num_keys);

// The expected share of bits set.
double IdealFill(const Geometry& geometry, uint64_t num_keys);

// Element j is the chance that a key has j distinct bits.
std::vector<double> IdealDistinctBits(const Geometry& geometry);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_SWEEP_IDEAL_FILTER_H_
