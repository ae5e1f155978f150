// A filter's bits as they follow the header in every file format: whole
// little-endian words, to the end of the input.

#pragma once

#include <istream>
#include <string_view>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

std::string_view StoredBits(const Filter& filter);

// Creates a filter of exactly options.num_bits bits from the rest of `in`. A
// header's word is not taken for the size: memory goes only to bytes that are
// really there, and too few or too many of them are an error.
absl::StatusOr<Filter> ReadStoredBits(std::istream& in,
                                      const FilterOptions& options);

}  // namespace bloomlab
