// Runs a benchmark suite into a folder.

#ifndef BLOOMLAB_EXPERIMENTS_BENCH_RUN_H_
#define BLOOMLAB_EXPERIMENTS_BENCH_RUN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/suite.h"

namespace bloomlab {

// Returns the summary to print. A suite with a `case` races the peers. Rows are
// saved as they finish; a folder with a finished run is refused, since timing
// it again would give other numbers.
absl::StatusOr<std::string> RunBench(
    const Suite& suite, const std::string& out,
    const std::vector<std::string>& command_line);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_BENCH_RUN_H_
