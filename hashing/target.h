// SIMD targets as values that can be listed, chosen and recorded. Every target
// computes the same hashes and writes the same bytes.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace bloomlab {

struct Target {
  std::string name;    // Highway's, such as "AVX2".
  size_t table_index;  // Into Highway's dispatch tables.
};

// Those that are compiled in and that this CPU can run, best first.
const std::vector<Target>& Targets();

// By name, in any case; the best for an empty name. A target that this CPU or
// build lacks is an error.
absl::StatusOr<const Target*> FindTarget(std::string_view name);

}  // namespace bloomlab
