// How `compare` judges candidates by their F and their hash. Each stage records
// what it finds in the candidates, and rejects those that fail it.

#pragma once

#include "absl/status/status.h"
#include "bloomlab/experiments/compare/compare.h"

namespace bloomlab {

// Tests every hash on the question's keys and on each generator's.
absl::Status MeasureQualities(const Question& question, Comparison& comparison);

// A quick look at F, which rejects gross faults, and then unstable and weak
// hashes. Requires the qualities.
absl::Status ScreenFpr(const Question& question, const Comparison& comparison,
                       const Field& field);
// A closer look, on as many keys as the sample allows.
absl::Status MeasureFinalist(const Question& question, Candidate& candidate);
// The same on fresh seeds, for as long as it takes. Only `matches` passes.
absl::Status Confirm(const Question& question, Candidate& candidate);

}  // namespace bloomlab
