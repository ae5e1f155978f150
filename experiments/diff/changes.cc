#include "bloomlab/experiments/diff/changes.h"

#include <cmath>
#include <numbers>

#include "bloomlab/experiments/run/row_labels.h"

namespace bloomlab {
namespace {

constexpr double kRisk = 0.005;

// How much runs of one build differ although their repetitions agree: by the
// pages that they were given, and by their neighbours' use of shared caches.
constexpr double kRunDeviation = 0.025;
constexpr double kContendedRunDeviation = 0.06;

// A filter beyond this size lives in a cache that other cores share.
constexpr uint64_t kContendedBits = 4 * 8 << 20;

// Disturbances only add time, so the gap to the fastest repetition shows how
// far the median may have been pushed.
double TimeDeviation(const Row& row) {
  const bool contended =
      row["m"].count() > kContendedBits || row["threads"].count() > 1;
  return std::hypot(
      contended ? kContendedRunDeviation : kRunDeviation,
      std::log(row["ns_high"].number() / row["ns_min"].number()) / 3);
}

double FprDeviation(const Row& row) {
  if (!IsTimed(row))
    return (row["fpr_high"].number() - row["fpr_low"].number()) / 3.92;
  // The noise of the count, and 2% for the few filters that were built.
  const double queries = row["queries"].number();
  const double count = row["fpr"].number() * queries;
  return std::hypot(std::sqrt(count + 1), 0.02 * count) / queries;
}

}  // namespace

Direction Change::Judge(size_t num_tests, double least_size) const {
  if (std::abs(size) <= least_size) return Direction::kSame;
  const double chance =
      std::erfc(std::abs(size) / deviation / std::numbers::sqrt2) / 2;
  if (chance * static_cast<double>(num_tests) > kRisk) return Direction::kSame;
  return size > 0 ? Direction::kWorse : Direction::kBetter;
}

Change FprChange(const Row& base, const Row& next) {
  return {next["fpr"].number() - base["fpr"].number(),
          std::hypot(FprDeviation(base), FprDeviation(next))};
}

Change TimeChange(const Row& base, const Row& next) {
  const auto log_ratio = [&](const char* column) {
    return std::log(next[column].number() / base[column].number());
  };
  const double drift = log_ratio("yardstick");
  // A kernel may slow down more or less than the yardstick does. Busy caches
  // slow kernels so unevenly that they only add to the noise.
  const double doubt = std::hypot(drift / 2, log_ratio("read_ns"));
  return {log_ratio("ns_per_key") - drift,
          std::hypot(TimeDeviation(base), TimeDeviation(next), doubt)};
}

// The rows of a run share much of their noise, so many together are taken to be
// little surer than a typical one.
Change OverallTimeChange(const std::vector<Change>& changes) {
  constexpr double kCorrelation = 0.5;
  double weights = 0;
  double sum = 0;
  double shared_deviation = 0;
  for (const Change& change : changes) {
    const double weight = 1 / (change.deviation * change.deviation);
    weights += weight;
    sum += weight * change.size;
    shared_deviation += weight * change.deviation;
  }
  shared_deviation /= weights;
  return {sum / weights,
          std::sqrt(kCorrelation * shared_deviation * shared_deviation +
                    (1 - kCorrelation) / weights)};
}

}  // namespace bloomlab
