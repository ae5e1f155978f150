// Why a cell deviates from theory, from the evidence of its most deviant trial.
// Nothing here looks at which hash it is. docs/theory.md lists the causes.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/sweep/measure.h"

namespace bloomlab {

// "cause: evidence; cause: evidence", or nothing if all is well. Reads all of
// the measurement but its diagnosis.
absl::StatusOr<std::string> Diagnose(const Cell& cell,
                                     const Measurement& measurement);

}  // namespace bloomlab
