#include "bloomlab/experiments/diff/changes.h"

#include <cmath>
#include <numbers>

namespace bloomlab {
namespace {

constexpr double kRisk = 0.005;

// How much runs of one build differ although their repetitions agree: by the
// pages that they were given, and by their neighbours' use of shared caches.
constexpr double kRunDeviation = 0.025;
constexpr double kContendedRunDeviation = 0.06;

// Disturbances only add time, so the way down to the fastest repetition shows
// how far the median may have been pushed.
double Deviation(const RowTime& time) {
  return std::hypot(time.contended ? kContendedRunDeviation : kRunDeviation,
                    std::log(time.ns_high / time.ns_min) / 3);
}

}  // namespace

Direction Change::Judge(size_t num_tests, double least_size) const {
  if (std::abs(size) <= least_size) return Direction::kSame;
  const double chance =
      std::erfc(std::abs(size) / deviation / std::numbers::sqrt2) / 2;
  if (chance * static_cast<double>(num_tests) > kRisk) return Direction::kSame;
  return size > 0 ? Direction::kWorse : Direction::kBetter;
}

Change TimeChange(const RowTime& base, const RowTime& next) {
  const double drift = std::log(next.yardstick / base.yardstick);
  // A kernel may feel the machine's slowing more or less than the yardstick
  // does, and that of the caches so unevenly that it is not corrected for.
  const double doubt =
      std::hypot(drift / 2, std::log(next.read_ns / base.read_ns));
  return {std::log(next.ns_per_key / base.ns_per_key) - drift,
          std::hypot(Deviation(base), Deviation(next), doubt)};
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
