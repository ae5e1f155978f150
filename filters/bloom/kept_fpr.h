// Whether a filter that has been filled keeps the F that it was sized for.

#pragma once

#include <cstdint>

#include "bloomlab/filters/filter.h"

namespace bloomlab {

// The F that the filter's bits give. FprFromFill() assumes that queries spread
// evenly, so this is higher where the strategy cannot spread them, or where far
// too few bits are set for `num_keys`. That number is the distinct keys if
// `counted`, and else an upper guess at them, or 0.
double FprOfBits(const Filter& filter, uint64_t num_keys, bool counted);

// Whether an ideal hash would have set far more bits for so many distinct keys.
bool HasTooFewBits(const Filter& filter, uint64_t num_keys);

// Above this F, a filter that was sized for `num_keys` at `target` has missed
// it. That is twice the target, or halfway from it to 1 if that is less; or, in
// a filter so small that chance alone can pass that, what chance cannot.
double FprLimit(const FilterSpec& spec, uint64_t num_keys, double target);

}  // namespace bloomlab
