// What F an ideal hash gives: exactly, and as the textbook has it.

#ifndef BLOOMLAB_FILTERS_THEORY_H_
#define BLOOMLAB_FILTERS_THEORY_H_

#include <cstdint>

#include "bloomlab/filters/layout.h"

namespace bloomlab {

// The expected F of a filter of this geometry that holds num_keys keys.
double ExactFpr(const Geometry& geometry, uint64_t num_keys);

// (1 - e^(-KN/M))^K, which is too low for small M and for blocked layouts.
double TextbookFpr(uint64_t num_bits, uint64_t num_keys, int k);

}  // namespace bloomlab

#endif  // BLOOMLAB_FILTERS_THEORY_H_
