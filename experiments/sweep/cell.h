// Measures the F of one cell and judges it against theory.
//
//   const Cell cell = {plan.layout, plan.geometry, plan.num_keys, strategy,
//                      &keys, /*seed=*/1};
//   BLOOMLAB_ASSIGN_OR_RETURN(const Measurement result, MeasureCell(cell));
//   if (result.verdict != Verdict::kMatches) std::cout << result.diagnosis;
//
// The counts depend on the cell and the effort alone: not on the target, the
// threads or the other cells of a run.

#pragma once

#include <cstdint>

#include <string>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/sweep/effort.h"
#include "bloomlab/experiments/sweep/statistics.h"
#include "bloomlab/experiments/sweep/trial.h"

namespace bloomlab {

struct MeasureOptions {
  Effort effort = {};
  uint64_t num_cells = 1;  // In the whole run, for the verdict's correction.
  int num_threads = 1;
  OnProgress on_progress = {};  // Of the planned trials.
};

struct Measurement {
  FprModel ideal = {};  // `mean` is the theory.
  Counts counts = {};   // `fpr()` is the measured F.
  uint64_t false_negatives = 0;
  double fill = 0;           // The mean over the trials,
  double fpr_from_fill = 0;  // and so is this.
  Interval interval = {};    // 95%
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

// The most memory that MeasureCell takes.
uint64_t CellBytes(const Cell& cell, int num_threads);

}  // namespace bloomlab
