// What F an ideal hash gives: exactly, and as the textbook has it.

#pragma once

#include <cstdint>
#include <vector>

#include "bloomlab/filters/layout.h"

namespace bloomlab {

// The expected F of a filter of this geometry that holds num_keys keys.
double ExactFpr(const Geometry& geometry, uint64_t num_keys);

// (1 - e^(-KN/M))^K, which is too low for small M and for blocked layouts.
double TextbookFpr(uint64_t num_bits, uint64_t num_keys, int k);

// ExactFpr and its variance. The variance is within a tenth for usual filters,
// and rougher for one of a few dozen bits that is nearly full or holds one key.
FprModel ModelOf(const Geometry& geometry, uint64_t num_keys);

// The expected share of bits set.
double IdealFill(const Geometry& geometry, uint64_t num_keys);

// Element j is the chance that a key has j distinct bits.
std::vector<double> IdealDistinctBits(const Geometry& geometry);

}  // namespace bloomlab
