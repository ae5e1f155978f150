// What a sweep found, for a terminal.

#ifndef BLOOMLAB_EXPERIMENTS_SWEEP_SUMMARY_H_
#define BLOOMLAB_EXPERIMENTS_SWEEP_SUMMARY_H_

#include <string>

#include "bloomlab/experiments/csv.h"

namespace bloomlab {

// A table of the cells or, if they are many, of the largest deviations; their
// causes; and the count of each verdict. `results` has ResultColumns().
std::string SummarizeSweep(const CsvTable& results);

// "classic xxh3 remix random N=1000 M=9586 K=7"
std::string DescribeRow(const CsvRow& row);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_SWEEP_SUMMARY_H_
