// The tables of a `compare` run. docs/choosing-a-hash.md describes them.

#ifndef BLOOMLAB_EXPERIMENTS_COMPARE_TABLES_H_
#define BLOOMLAB_EXPERIMENTS_COMPARE_TABLES_H_

#include "absl/status/status.h"
#include "bloomlab/experiments/compare/compare.h"
#include "bloomlab/experiments/run_folder.h"

namespace bloomlab {

absl::Status WriteCompareTables(const RunFolder& folder,
                                const Question& question,
                                const Comparison& comparison);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_COMPARE_TABLES_H_
