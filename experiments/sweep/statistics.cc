#include "bloomlab/experiments/sweep/statistics.h"

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>

namespace bloomlab {
namespace {

namespace math = boost::math;

// Doubles throughout: the width of long double differs between platforms.
using Policy = math::policies::policy<math::policies::promote_double<false>>;

// A design effect is the variance of a trial's count over that of a binomial.
double IdealDesignEffect(const Counts& counts, const FprModel& ideal) {
  const double between_queries =  // Their correlation within one filter.
      ideal.mean < 1 ? ideal.relative_variance * ideal.mean / (1 - ideal.mean)
                     : 1;
  return 1 + static_cast<double>(counts.queries_per_trial - 1) *
                 std::min(between_queries, 1.0);
}

// 0 where the counts cannot tell.
double ObservedDesignEffect(const Counts& counts) {
  const double fpr = counts.fpr();
  if (counts.trials() < 2 || fpr == 0 || fpr == 1) return 0;
  const double mean = fpr * static_cast<double>(counts.queries_per_trial);
  double squares = 0;
  for (const uint64_t count : counts.false_positives) {
    squares += std::pow(static_cast<double>(count) - mean, 2);
  }
  return squares / static_cast<double>(counts.trials() - 1) /
         (mean * (1 - fpr));
}

double DesignEffect(const Counts& counts, const FprModel& ideal) {
  return std::max(IdealDesignEffect(counts, ideal),
                  ObservedDesignEffect(counts));
}

bool VariesMoreThanIdeal(const Counts& counts, const FprModel& ideal,
                         double risk) {
  const double excess =
      ObservedDesignEffect(counts) / IdealDesignEffect(counts, ideal);
  if (excess <= 1) return false;
  const auto freedom = static_cast<double>(counts.trials() - 1);
  const math::chi_squared_distribution<double, Policy> chi_squared(freedom);
  return cdf(complement(chi_squared, excess * freedom)) < risk;
}

// Widens a variance that is estimated from a few trials.
double StudentFactor(uint64_t trials, double risk) {
  const math::students_t_distribution<double, Policy> t(
      static_cast<double>(trials - 1));
  const math::normal_distribution<double, Policy> z;
  return std::pow(quantile(t, risk / 2) / quantile(z, risk / 2), 2);
}

// The F of a small filter has a longer upper tail than its variance suggests:
// now and then one crowded block gives it several times the mean. The
// scatter of many trials shows this; for a few, the variance is raised instead.
FprModel WithLongTail(FprModel ideal, uint64_t trials) {
  const double allowance =
      std::min(8.0, 24 * std::sqrt(ideal.relative_variance));
  ideal.relative_variance *= 1 + allowance / static_cast<double>(trials);
  return ideal;
}

// The chance of `hits` or more in `size` independent queries; neither need be
// whole.
double ChanceOfAtLeast(double hits, double size, double fpr) {
  if (hits <= 0 || fpr >= 1) return 1;
  return math::ibeta(hits, size - hits + 1, fpr, Policy());
}

double ChanceOfAtMost(double hits, double size, double fpr) {
  if (hits >= size) return 1;
  return math::ibetac(hits + 1, size - hits, fpr, Policy());
}

}  // namespace

bool IsErratic(const Counts& counts, const FprModel& ideal) {
  const double per_trial =
      counts.fpr() * static_cast<double>(counts.queries_per_trial);
  // Counts of a few, and those of tiny filters, are too skewed for the test.
  if (per_trial < 20 || ideal.relative_variance > 0.01) return false;
  const double extra_relative_variance =
      (ObservedDesignEffect(counts) - IdealDesignEffect(counts, ideal)) *
      (1 - counts.fpr()) / per_trial;
  return extra_relative_variance > std::pow(2 * kTolerance, 2) &&
         VariesMoreThanIdeal(counts, ideal, 1e-12);
}

// Clopper and Pearson's interval on the effective sample size, after Korn and
// Graubard.
Interval FprInterval(const Counts& counts, const FprModel& ideal, double risk) {
  double effect = DesignEffect(counts, ideal);
  if (VariesMoreThanIdeal(counts, ideal, 0.01)) {
    effect *= StudentFactor(counts.trials(), risk);
  }
  // At worst, each trial is worth one query.
  const double size =
      std::max(static_cast<double>(counts.total_queries()) / effect,
               static_cast<double>(counts.trials()));
  const double hits = counts.fpr() * size;
  const double misses = size - hits;
  constexpr double kAsNone = 0.01;  // Its bound is below 1e-160.
  return {hits < kAsNone
              ? 0
              : math::ibeta_inv(hits, misses + 1, risk / 2, Policy()),
          misses < kAsNone
              ? 1
              : math::ibetac_inv(hits + 1, misses, risk / 2, Policy())};
}

std::string VerdictName(Verdict verdict) {
  constexpr const char* kNames[] = {"matches", "worse", "better",
                                    "inconclusive"};
  return kNames[static_cast<int>(verdict)];
}

// The hypothesis under test is an ideal hash, whose variance is known, so no
// Student factor applies. The observed variance still counts, so that one
// outlying filter cannot decide the verdict.
Verdict Judge(const Counts& counts, const FprModel& ideal, uint64_t num_cells) {
  const double fpr = counts.fpr();
  const double margin = kTolerance * ideal.mean;
  if (std::abs(fpr - ideal.mean) <= margin) {
    const Interval interval = FprInterval(counts, ideal);
    return interval.low >= ideal.mean - 2 * margin &&
                   interval.high <= ideal.mean + 2 * margin &&
                   !IsErratic(counts, ideal)
               ? Verdict::kMatches
               : Verdict::kInconclusive;
  }
  const double risk = kFalseAlarmRisk / 2 / static_cast<double>(num_cells);
  const bool above = fpr > ideal.mean;
  const double size =
      static_cast<double>(counts.total_queries()) /
      DesignEffect(counts,
                   above ? WithLongTail(ideal, counts.trials()) : ideal);
  const double chance =
      above ? ChanceOfAtLeast(fpr * size, size, ideal.mean + margin)
            : ChanceOfAtMost(fpr * size, size, ideal.mean - margin);
  if (chance >= risk) return Verdict::kInconclusive;
  return above ? Verdict::kWorse : Verdict::kBetter;
}

}  // namespace bloomlab
