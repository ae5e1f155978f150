#include "bloomlab/experiments/sweep/effort.h"

#include <algorithm>
#include <cmath>

namespace bloomlab {
namespace {

constexpr double kFewestTrials = 3;
constexpr double kUsualTrials = 8;
constexpr double kFewestQueries = 500;
// A cell with no verdict after this many times its planned trials, and after
// this part of its budget, is erratic or on the edge of the tolerance.
constexpr double kPatience = 8;
// Fresh seeds make a short file's keys new to a good hash, but not to one whose
// collisions ignore the seed, so the same pairs of keys may meet only so often.
constexpr double kMaxReuse = 32;

// Up to two significant digits, so that the last bits of a platform's exp and
// log do not change any count.
uint64_t RoundUp(double value) {
  const auto whole = static_cast<uint64_t>(
      std::ceil(std::clamp(value * (1 - 1e-9), 1.0, double{kMaxQueries})));
  uint64_t unit = 1;
  while (whole > 100 * unit) unit *= 10;
  return (whole + unit - 1) / unit * unit;
}

// Over F squared, the variance of a cell is (filters + query / Q) / T.
struct Variances {
  double filters;
  double query;
  double wanted;

  double TrialsFor(double queries) const {
    return (filters + query / queries) / wanted;
  }
  double QueriesFor(double trials) const {
    const double room = trials * wanted - filters;
    // Where filters differ too much, more queries soon stop helping.
    return query / std::max(room, trials * wanted / 4);
  }
};

Variances VariancesOf(const FprModel& ideal, const Effort& effort) {
  // 1.96 standard errors, and a margin for the scatter of the trials.
  const double error = effort.precision.value_or(kDefaultPrecision) / 2.1;
  const double fpr = std::max(ideal.mean, 1e-30);
  return {.filters = ideal.relative_variance,
          .query = std::max(0.0, 1 / fpr - 1 - ideal.relative_variance),
          .wanted = error * error};
}

double FewestTrials(double set_up, double budget) {
  return std::clamp(std::floor(budget / 2 / set_up), kFewestTrials,
                    kUsualTrials);
}

double ChooseQueries(const Variances& variances, double set_up,
                     const Effort& effort) {
  const auto budget = static_cast<double>(effort.budget);
  const double trials = effort.trials ? static_cast<double>(*effort.trials)
                                      : FewestTrials(set_up, budget);
  double queries = variances.QueriesFor(trials);
  if (!effort.trials && variances.filters > 0) {
    const double cheapest =
        std::sqrt(set_up * variances.query / variances.filters);
    if (variances.TrialsFor(cheapest) > trials) queries = cheapest;
  }
  const double affordable =
      std::max(budget / trials - set_up, budget / trials / 2);
  return std::min(std::max(queries, kFewestQueries), affordable);
}

}  // namespace

double SetUpWork(const Cell& cell) {
  constexpr double kSeeding = 1000;
  return kSeeding + static_cast<double>(cell.num_keys) +
         static_cast<double>(cell.spec.num_bits) / 256;
}

Schedule MakeSchedule(const Cell& cell, const FprModel& ideal,
                      const Effort& effort) {
  const Variances variances = VariancesOf(ideal, effort);
  const double set_up = SetUpWork(cell);
  const uint64_t asked = effort.queries.value_or(
      RoundUp(ChooseQueries(variances, set_up, effort)));
  const uint64_t queries = std::min(asked, cell.max_queries());
  const double trial_work = set_up + static_cast<double>(queries);
  Limit limit = queries < asked ? Limit::kKeys : Limit::kBudget;
  if (effort.trials) {
    return {*effort.trials, *effort.trials, queries, limit,
            static_cast<double>(*effort.trials) * trial_work};
  }

  const auto budget = static_cast<double>(effort.budget);
  const double fewest = FewestTrials(set_up, budget);
  double most =
      std::clamp(std::floor(budget / trial_work), fewest, double{kMaxTrials});
  const double disjoint_trials =
      std::pow(static_cast<double>(cell.keys->capacity()), 2) / 2 /
      static_cast<double>(cell.num_keys) / static_cast<double>(queries);
  if (const double fresh = std::max(kMaxReuse, std::floor(disjoint_trials));
      fresh < most && !effort.reuses_keys) {
    most = fresh;
    limit = Limit::kKeys;
  }
  const double trials = std::clamp(
      static_cast<double>(
          RoundUp(variances.TrialsFor(static_cast<double>(queries)))),
      fewest, most);
  if (!effort.precision) {
    most =
        std::min(most, std::max(kPatience * trials,
                                std::floor(budget / kPatience / trial_work)));
  }
  return {static_cast<uint64_t>(trials), static_cast<uint64_t>(most), queries,
          limit, trials * trial_work};
}

}  // namespace bloomlab
