#include "bloomlab/filters/bloom/kept_fpr.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {

double FprOfBits(const Filter& filter, uint64_t num_keys, bool counted) {
  const double by_fill =
      std::min(filter.EstimatedCount(), static_cast<double>(kMaxKeys));
  const FilterSpec spec = filter.spec();
  const uint64_t keys =
      counted ? num_keys : std::max<uint64_t>(num_keys, std::llround(by_fill));
  double fpr = filter.FprFromFill();
  if (const double promised = spec.type->PromisedFpr(spec, keys);
      spec.strategy.hash->moduli != nullptr ||
      promised > 1.01 * spec.type->IdealFpr(spec, keys)) {
    fpr = std::max(fpr, promised);
  }
  if (spec.strategy.hash->moduli != nullptr) {
    // PromisedFpr is a mean over primes, and this filter's may be worse.
    std::vector<uint64_t> queries(1 << 16);
    std::ranges::generate(queries, std::mt19937_64());
    const auto passed = static_cast<double>(filter.CountMayContain(queries));
    // Fewer than this would be mostly noise.
    if (passed >= 100) fpr = std::max(fpr, passed / (1 << 16));
  }
  if (counted && HasTooFewBits(filter, num_keys)) {
    // If N keys fall on D hash values, a share s = (1 - e^(-N/D)) D/N of them
    // is distinct and F = 1 - e^(-N/D). That is within 0.05 of 1 - s^2.
    const double share = by_fill / static_cast<double>(num_keys);
    fpr = std::max(fpr, 1 - share * share);
  }
  return fpr;
}

bool HasTooFewBits(const Filter& filter, uint64_t num_keys) {
  // Up to this fill, the estimate's standard deviation is below 1.2 sqrt(N).
  const auto keys = static_cast<double>(num_keys);
  return IdealFill(filter.geometry(), num_keys) < 0.8 &&
         filter.EstimatedCount() < 0.9 * keys - 6 * std::sqrt(keys);
}

double FprLimit(const FilterSpec& spec, uint64_t num_keys, double target) {
  // F is a product over the K bits, so it is taken to be log-normal.
  constexpr double kDeviations = 6;
  const double deviation =
      std::sqrt(std::log1p(spec.type->Model(spec, num_keys).relative_variance));
  const double by_chance = spec.type->PromisedFpr(spec, num_keys) *
                           std::exp(kDeviations * deviation);
  return std::max(std::min(2 * target, (1 + target) / 2), by_chance);
}

}  // namespace bloomlab
