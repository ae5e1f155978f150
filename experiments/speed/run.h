// Runs a benchmark suite into a folder.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/suite.h"

namespace bloomlab {

// Returns the summary to print. A suite with a `case` races the peers. Rows are
// saved as they finish; a folder with a finished run is refused, since timing
// it again would give other numbers.
absl::StatusOr<std::string> RunBench(
    const Suite& suite, const std::string& out,
    const std::vector<std::string>& command_line);

}  // namespace bloomlab
