// What a sweep found, for a terminal.

#pragma once

#include <string>

#include "bloomlab/experiments/text/csv.h"

namespace bloomlab {

// A table of the cells or, if they are many, of the largest deviations; their
// causes; and the count of each verdict. `results` has ResultColumns().
std::string SummarizeSweep(const CsvTable& results);

// "classic xxh3 remix random N=1000 M=9586 K=7"
std::string DescribeRow(const CsvRow& row);

}  // namespace bloomlab
