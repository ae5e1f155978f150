// What a sweep found, for a terminal.

#pragma once

#include <string>

#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

// A table of the cells or, if they are many, of the largest deviations; their
// causes; and the count of each verdict.
std::string SummarizeSweep(const Rows& results);

// "classic xxh3 remix random N=1000 M=9586 K=7"
std::string DescribeRow(const Row& row);

}  // namespace bloomlab
