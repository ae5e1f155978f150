// Measures the F of a contender and holds it against the model, so that a fast
// but wrong filter produces no time.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/contender.h"
#include "bloomlab/bench/timing/workload.h"

namespace bloomlab {

// The two limits are for short keys, and shrink for longer ones.
struct FprEffort {
  // Queries go on until the model expects this many false positives.
  double false_positives = 2500;
  uint64_t max_queries = 1 << 23;
  // Small filters differ widely in F, so several are built: until they have
  // held this many keys together.
  uint64_t members = 1 << 18;
};

struct MeasuredFpr {
  uint64_t queries = 0;
  uint64_t false_positives = 0;
  double model = 0;
  bool near_model = true;  // If not, the kernels are right and the hash is off.

  double fpr() const {
    return static_cast<double>(false_positives) / static_cast<double>(queries);
  }
};

// The contender must hold the workload's members, and does so afterwards. A
// missed member is an error, and so is an F far from the model for which the
// hash is not to blame.
absl::StatusOr<MeasuredFpr> CheckFpr(Contender& contender,
                                     const Workload& workload,
                                     const FprEffort& effort);

// An error that names the contender and what it did.
absl::Status WrongAnswers(const Contender& contender, std::string_view what);

}  // namespace bloomlab
