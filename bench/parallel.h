// Independent jobs on several threads.

#pragma once

#include <cstddef>
#include <functional>

#include "absl/status/status.h"

namespace bloomlab {

inline constexpr int kMaxThreads = 1024;

// The cores that this process may use: see ReadAllowance.
int NumCores();

// Runs job(0) to job(count - 1), starting them in that order. After an error
// no more are started, and the first error is returned.
absl::Status ParallelFor(size_t count, int num_threads,
                         const std::function<absl::Status(size_t)>& job);

}  // namespace bloomlab
