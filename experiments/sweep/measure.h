// Measures the F of one cell and judges it against theory.
//
//   const Cell cell = {sizing.spec, sizing.num_keys, &keys, /*seed=*/1};
//   BLOOMLAB_ASSIGN_OR_RETURN(const Measurement result, MeasureCell(cell));
//   if (result.verdict != Verdict::kMatches) std::cout << result.diagnosis;
//
// The counts depend on the cell and the effort alone: not on the target, the
// threads or the other cells of a run.

#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "bloomlab/bench/fpr/trial.h"
#include "bloomlab/experiments/sweep/effort.h"
#include "bloomlab/experiments/sweep/statistics.h"

namespace bloomlab {

struct MeasureOptions {
  Effort effort = {};
  uint64_t num_cells = 1;  // In the whole run, for the verdict's correction.
  int num_threads = 1;
  OnProgress on_progress = {};  // Of the planned trials.
};

struct Measurement {
  FprModel ideal = {};     // `mean` is the theory.
  Counts counts = {};      // `fpr()` is the measured F.
  Interval interval = {};  // 95%
  Verdict verdict = Verdict::kInconclusive;
  // "cause: evidence; cause: evidence". Every deviation has one.
  std::string diagnosis = {};
  Limit limit = Limit::kNone;
};

// Fails when memory is short, or when the source has no key beyond N.
absl::StatusOr<Measurement> MeasureCell(const Cell& cell,
                                        const MeasureOptions& options = {});

// Says so if the source has no key beyond N.
absl::Status CheckEnoughKeys(const Cell& cell);

// Measurement::diagnosis, from the rest of it. Empty if all is well.
absl::StatusOr<std::string> Diagnose(const Cell& cell,
                                     const Measurement& measurement);

}  // namespace bloomlab
