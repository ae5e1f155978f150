// The options that say how a sweep runs, and cannot change its counts.

#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

struct RunOptions {
  int max_threads;
  const Target* target;

  static std::vector<Option> Flags() {
    return {{"--threads", "T", "The most threads to use (default: all cores)"},
            {"--target", "NAME", "The SIMD target (default: the best)"}};
  }

  static absl::StatusOr<RunOptions> From(const Settings& settings) {
    BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<int> threads,
                              settings.GetInt("threads", 1, kMaxThreads));
    BLOOMLAB_ASSIGN_OR_RETURN(const Target* target,
                              FindTarget(settings.Text("target")));
    return RunOptions{threads.value_or(NumCores()), target};
  }
};

}  // namespace bloomlab
