// What the bits now set in a filter imply.

#pragma once

#include <cstdint>
#include <span>

#include "bloomlab/filters/layout.h"

namespace bloomlab {

// The bits set among [first_bit, first_bit + num_bits).
uint64_t CountOnes(std::span<const uint64_t> words, uint64_t first_bit,
                   uint64_t num_bits);

// The F that these very bits give to ideally hashed queries.
double FprFromFill(const Geometry& geometry, std::span<const uint64_t> words);

// The number of distinct keys that would be expected to set this many bits;
// infinite for a full filter.
double EstimateCount(const Geometry& geometry, uint64_t num_ones);

}  // namespace bloomlab
