#include "bloomlab/experiments/sweep/measure.h"

#include <algorithm>

#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// When to stop must not depend on the run, so it assumes one of this size.
constexpr uint64_t kCellsForStopping = 100'000;

absl::Status MeasureUpTo(const Cell& cell, uint64_t trials, int num_threads,
                         const OnProgress& on_progress, Measurement& result) {
  BLOOMLAB_RETURN_IF_ERROR(
      AddTrials(cell, trials, result.counts, num_threads, on_progress));
  result.interval = FprInterval(result.counts, result.ideal);
  return absl::OkStatus();
}

bool HasPrecision(const Measurement& result, double precision) {
  return result.interval.high - result.interval.low <=
         2 * precision * result.counts.fpr();
}

bool IsSettled(const Measurement& result, const Effort& effort) {
  if (effort.precision) return HasPrecision(result, *effort.precision);
  return Judge(result.counts, result.ideal, kCellsForStopping) !=
         Verdict::kInconclusive;
}

absl::StatusOr<Measurement> RunTrials(const Cell& cell,
                                      const MeasureOptions& options) {
  const Effort& effort = options.effort;
  const FprModel ideal = cell.spec.type->Model(cell.spec, cell.num_keys);
  const Schedule schedule = MakeSchedule(cell, ideal, effort);
  // A gross fault shows in a small part of the queries that a rare F needs.
  constexpr uint64_t kPart = 32;
  if (!effort.trials && !effort.queries && !effort.precision &&
      static_cast<double>(schedule.queries) >= kPart * SetUpWork(cell)) {
    Measurement pilot = {.ideal = ideal, .counts = {schedule.queries / kPart}};
    BLOOMLAB_RETURN_IF_ERROR(
        MeasureUpTo(cell, schedule.trials, options.num_threads, {}, pilot));
    if (pilot.interval.low > 4 * ideal.mean && HasPrecision(pilot, 0.05) &&
        IsSettled(pilot, effort)) {
      if (options.on_progress) options.on_progress(1);
      return pilot;
    }
  }

  Measurement result = {.ideal = ideal, .counts = {schedule.queries}};
  bool settled = false;
  for (uint64_t total = schedule.trials;
       !settled && result.counts.trials() < schedule.max_trials;
       total = std::min(2 * total, schedule.max_trials)) {
    BLOOMLAB_RETURN_IF_ERROR(MeasureUpTo(
        cell, total, options.num_threads,
        total == schedule.trials ? options.on_progress : nullptr, result));
    settled = (effort.trials && effort.queries) || IsSettled(result, effort);
  }
  // A run with fewer cells may have its verdict after all.
  settled |=
      !effort.precision &&
      Judge(result.counts, ideal, options.num_cells) != Verdict::kInconclusive;
  if (effort.queries > schedule.queries) {
    result.limit = Limit::kKeys;
  } else if (!settled) {
    result.limit = schedule.limit;
  }
  return result;
}

}  // namespace

absl::Status CheckEnoughKeys(const Cell& cell) {
  if (cell.num_keys < cell.keys->capacity()) return absl::OkStatus();
  return BadInput(
      "%s has %s distinct keys: too few for N = %s and absent keys to ask for",
      cell.keys->name(), FormatCount(cell.keys->capacity()),
      FormatCount(cell.num_keys));
}

absl::StatusOr<Measurement> MeasureCell(const Cell& cell,
                                        const MeasureOptions& options) {
  BLOOMLAB_RETURN_IF_ERROR(CheckEnoughKeys(cell));
  BLOOMLAB_ASSIGN_OR_RETURN(Measurement result, RunTrials(cell, options));
  result.verdict = result.counts.false_negatives > 0
                       ? Verdict::kWorse
                       : Judge(result.counts, result.ideal, options.num_cells);
  BLOOMLAB_ASSIGN_OR_RETURN(result.diagnosis, Diagnose(cell, result));
  return result;
}

}  // namespace bloomlab
