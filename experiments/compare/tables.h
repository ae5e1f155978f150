// The tables of a `compare` run. docs/choosing-a-hash.md describes them.

#pragma once

#include "absl/status/status.h"
#include "bloomlab/experiments/compare/compare.h"
#include "bloomlab/experiments/run/run_folder.h"

namespace bloomlab {

absl::Status WriteCompareTables(const RunFolder& folder,
                                const Question& question,
                                const Comparison& comparison);

}  // namespace bloomlab
