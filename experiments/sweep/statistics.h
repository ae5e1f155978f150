// From the counts of a cell's trials to an interval and a verdict.
// docs/theory.md gives the reasoning.

#pragma once

#include <cstdint>
#include <string>

#include "bloomlab/bench/fpr/trial.h"

namespace bloomlab {

// F within this share of the theory is no deviation.
inline constexpr double kTolerance = 0.05;
// The most that a whole run risks calling any such cell worse or better.
inline constexpr double kFalseAlarmRisk = 0.001;

struct Interval {
  double low;
  double high;
};

// Covers the mean F over seeds, but for the given two-sided risk. It allows for
// the variation between filters, and never for less than ideal filters have.
// Without a false positive, `low` is 0 and `high` is an upper bound.
Interval FprInterval(const Counts& counts, const FprModel& ideal,
                     double risk = 0.05);

// Whether F plainly differs between trials, by more than twice the tolerance
// beyond what it does between ideal filters.
bool IsErratic(const Counts& counts, const FprModel& ideal);

enum class Verdict : uint8_t { kMatches, kWorse, kBetter, kInconclusive };

std::string VerdictName(Verdict verdict);

// Worse or better: the interval, widened for a run of `num_cells`, lies wholly
// beyond the tolerance. Matches: F is within the tolerance, and its 95%
// interval within twice that, and it is not erratic.
Verdict Judge(const Counts& counts, const FprModel& ideal, uint64_t num_cells);

}  // namespace bloomlab
