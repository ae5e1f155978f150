// The answer of `compare`, for people (advice.cc) and as tables (tables.cc).

#pragma once

#include <string>
#include <vector>

#include "bloomlab/experiments/compare/stages.h"
#include "bloomlab/experiments/run/run_folder.h"

namespace bloomlab {

// The recommendation with the code that builds it and its evidence, then the
// ranking, and the rejections with their causes. `key_arguments` are what
// `filter build` needs to read the same keys and load the same plugins.
std::string Advice(const Question& question, const Comparison& comparison,
                   const std::vector<std::string>& key_arguments);

absl::Status WriteCompareTables(RunFolder& folder, const Question& question,
                                const Comparison& comparison);

}  // namespace bloomlab
