// How `compare` times candidates. The times go into them and into `comparison`.

#pragma once

#include "absl/status/status.h"
#include "bloomlab/experiments/compare/compare.h"

namespace bloomlab {

// Lookups in small filters, which is enough to tell hashes apart.
absl::Status ScreenSpeed(const Question& question, Comparison& comparison,
                         const Field& field);
// Lookups and inserts. Rejects a filter whose F is far off at this size.
absl::Status TimeAtRealSize(const Question& question, Comparison& comparison,
                            const Field& field);

}  // namespace bloomlab
