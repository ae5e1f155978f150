// A filter's bits as they follow the header in every file format: whole
// little-endian words, to the end of the input.

#pragma once

#include <istream>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

std::string_view StoredBits(const Filter& filter);

// Creates a filter from the rest of `in`. The spec's size is not trusted:
// memory goes only to bytes that are really there, and too few or too many of
// them are an error.
absl::StatusOr<Filter> ReadStoredBits(std::istream& in, const FilterSpec& spec,
                                      uint64_t seed);

// The same without a copy.
absl::StatusOr<std::unique_ptr<const Filter>> ViewStoredBits(
    std::string_view bytes, const FilterSpec& spec, uint64_t seed);

}  // namespace bloomlab
