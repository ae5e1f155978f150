#include "bloomlab/experiments/sweep/cell.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "bloomlab/experiments/run/parallel.h"
#include "bloomlab/experiments/sweep/diagnosis.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// When to stop must not depend on the run, so it assumes one of this size.
constexpr uint64_t kCellsForStopping = 100'000;

// Above this size, threads share one filter instead of each having its own.
constexpr uint64_t kMaxCopiedBits = uint64_t{1} << 28;

int FiltersAtOnce(const Cell& cell, int num_threads) {
  return cell.geometry.num_bits() < kMaxCopiedBits ? num_threads : 1;
}

// Runs the trials that are missing from `total`.
absl::Status AddTrials(const Cell& cell, uint64_t total, int num_threads,
                       const OnProgress& on_progress, Measurement& result) {
  const uint64_t first = result.counts.trials();
  std::vector<Trial::Result> trials(total - first);
  const OnProgress on_trial =
      PartOf(on_progress, 1 / static_cast<double>(trials.size()));
  const int at_once = static_cast<int>(
      std::min<uint64_t>(FiltersAtOnce(cell, num_threads), trials.size()));
  BLOOMLAB_RETURN_IF_ERROR(
      ParallelFor(trials.size(), at_once, [&](size_t i) -> absl::Status {
        BLOOMLAB_ASSIGN_OR_RETURN(trials[i],
                                  Trial(cell, first + i)
                                      .Run(result.counts.queries_per_trial,
                                           num_threads / at_once, on_trial));
        return absl::OkStatus();
      }));
  for (const Trial::Result& trial : trials) {
    result.counts.false_positives.push_back(trial.false_positives);
    result.false_negatives += trial.false_negatives;
    const auto count = static_cast<double>(result.counts.trials());
    result.fill += (trial.fill - result.fill) / count;
    result.fpr_from_fill +=
        (trial.fpr_from_fill - result.fpr_from_fill) / count;
  }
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

// A gross fault shows in a small part of the queries that a rare F needs.
absl::StatusOr<std::optional<Measurement>> FindGrossFault(
    const Cell& cell, const FprModel& ideal, const Schedule& schedule,
    const MeasureOptions& options) {
  constexpr uint64_t kPart = 32;
  const Effort& effort = options.effort;
  if (effort.trials || effort.queries || effort.precision ||
      static_cast<double>(schedule.queries) < kPart * SetUpWork(cell)) {
    return std::optional<Measurement>();
  }
  Measurement pilot = {.ideal = ideal, .counts = {schedule.queries / kPart}};
  BLOOMLAB_RETURN_IF_ERROR(
      AddTrials(cell, schedule.trials, options.num_threads, {}, pilot));
  const bool gross = pilot.interval.low > 4 * ideal.mean &&
                     HasPrecision(pilot, 0.05) && IsSettled(pilot, effort);
  return gross ? std::optional(pilot) : std::nullopt;
}

absl::StatusOr<Measurement> RunTrials(const Cell& cell,
                                      const MeasureOptions& options) {
  const Effort& effort = options.effort;
  const FprModel ideal = ModelOf(cell.geometry, cell.num_keys);
  const Schedule schedule = MakeSchedule(cell, ideal, effort);
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<Measurement> fault,
                            FindGrossFault(cell, ideal, schedule, options));
  if (fault) {
    if (options.on_progress) options.on_progress(1);
    return *fault;
  }

  Measurement result = {.ideal = ideal, .counts = {schedule.queries}};
  bool settled = false;
  for (uint64_t total = schedule.trials;
       !settled && result.counts.trials() < schedule.max_trials;
       total = std::min(2 * total, schedule.max_trials)) {
    BLOOMLAB_RETURN_IF_ERROR(AddTrials(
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
  result.verdict = result.false_negatives > 0
                       ? Verdict::kWorse
                       : Judge(result.counts, result.ideal, options.num_cells);
  BLOOMLAB_ASSIGN_OR_RETURN(result.diagnosis, Diagnose(cell, result));
  return result;
}

uint64_t CellBytes(const Cell& cell, int num_threads) {
  return TrialBytes(cell) * FiltersAtOnce(cell, num_threads);
}

}  // namespace bloomlab
