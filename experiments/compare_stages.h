// The measurements that `compare` makes. Each records what it finds in the
// candidates, and rejects those that fail it.

#ifndef BLOOMLAB_EXPERIMENTS_COMPARE_STAGES_H_
#define BLOOMLAB_EXPERIMENTS_COMPARE_STAGES_H_

#include <vector>

#include "absl/status/status.h"
#include "bloomlab/experiments/compare.h"

namespace bloomlab {

// Each of these has a plan.
using Field = std::vector<Candidate*>;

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

// Lookups in small filters, which is enough to tell hashes apart.
absl::Status ScreenSpeed(const Question& question, Comparison& comparison,
                         const Field& field);
absl::Status TimeAtRealSize(const Question& question, Comparison& comparison,
                            const Field& field);

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_COMPARE_STAGES_H_
