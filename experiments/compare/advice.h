// The answer of `compare`, as a person reads it.

#pragma once

#include <string>
#include <vector>

#include "bloomlab/experiments/compare/compare.h"

namespace bloomlab {

// The ranking, the rejections with their causes, and the recommendation with
// its evidence and the code that builds it. `key_arguments` are what `filter
// build` needs to read the same keys and load the same plugins.
std::string Advice(const Question& question, const Comparison& comparison,
                   const std::vector<std::string>& key_arguments);

}  // namespace bloomlab
