// The spread of F between ideal Bloom filters, and of the bits that keys set.

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

// Of the F of a lane, a block or a filter.
struct Moments {
  double mean;
  double variance;
};

// The share of a lane's bits that are set has a known mean and variance. Taking
// it for the beta variable with those gives the moments of its powers.
Moments OfLane(uint64_t lane_bits, int draws, uint64_t num_keys) {
  if (num_keys == 0) return {0, 0};
  if (lane_bits == 1) return {1, 0};
  const auto bits = static_cast<double>(lane_bits);
  const double throws = static_cast<double>(num_keys) * draws;
  const double log_clear = throws * std::log1p(-1 / bits);
  const double fill = -std::expm1(log_clear);
  // Between two bits being set; it is negative.
  const double correlation =
      std::exp(log_clear) / fill *
      std::expm1(throws * std::log1p(-1 / ((bits - 1) * (bits - 1))));
  const double spread =
      std::clamp((1 + (bits - 1) * correlation) / bits, 0., .5);

  const auto factor = [&](int i) {  // E[x^(i + 1)] / E[x^i]
    const double pull = i * spread / (1 - spread);
    return (fill + pull) / (1 + pull);
  };
  double mean = 1;
  double ratio = 1;
  for (int i = 0; i < draws; ++i) {
    mean *= factor(i);
    ratio *= factor(draws + i) / factor(i);
  }
  return {mean, mean * mean * (ratio - 1)};
}

Moments OfProduct(const Moments& factor, int count) {
  const double mean = std::pow(factor.mean, count);
  const double square = factor.mean * factor.mean + factor.variance;
  return {mean, std::max(0.0, std::pow(square, count) - mean * mean)};
}

// The mean over `parts` equal parts, among which the keys fall at random.
template <class OfPart>
Moments OfMean(uint64_t parts, uint64_t num_keys, OfPart of_part) {
  if (parts == 1 || num_keys == 0) return of_part(num_keys);
  const auto keys = static_cast<double>(num_keys);
  const double chance = 1 / static_cast<double>(parts);
  const double mean_load = keys * chance;
  const double load_variance = mean_load * (1 - chance);
  const double reach = 8 * std::sqrt(load_variance);
  const auto least = static_cast<uint64_t>(std::max(0.0, mean_load - reach));
  // Rare heavy loads can make most of the variance.
  const auto most =
      static_cast<uint64_t>(std::min(keys, mean_load + 2 * reach + 24));

  double total = 0, sum = 0, squares = 0, with_load = 0, within = 0;
  double weight = 1;  // Binomial, up to a factor.
  for (uint64_t i = least; i <= most; ++i) {
    const auto load = static_cast<double>(i);
    const Moments part = of_part(i);
    total += weight;
    sum += weight * part.mean;
    squares += weight * part.mean * part.mean;
    with_load += weight * part.mean * (load - mean_load);
    within += weight * part.variance;
    weight *= (keys - load) / (load + 1) * chance / (1 - chance);
  }
  // The loads have a fixed sum, so what is linear in them cancels.
  const double mean = sum / total;
  const double between = squares / total - mean * mean -
                         std::pow(with_load / total, 2) / load_variance;
  return {mean,
          chance * (within / total + std::max(0.0, between) / (1 - chance))};
}

// The distinct values among `draws` draws from `range`.
std::vector<double> DistinctValues(uint64_t range, int draws) {
  const auto values = static_cast<double>(range);
  std::vector<double> chances(draws + 1);
  chances[0] = 1;
  for (int draw = 1; draw <= draws; ++draw) {
    for (int j = draw; j > 0; --j) {
      chances[j] =
          (chances[j] * j + chances[j - 1] * (values - j + 1)) / values;
    }
    chances[0] = 0;
  }
  return chances;
}

}  // namespace

FprModel ModelOf(const Geometry& geometry, uint64_t num_keys) {
  const double exact = ExactFpr(geometry, num_keys);
  if (exact > 1 - 1e-9) return {exact, std::max(0.0, 1 - exact)};

  std::unordered_map<uint64_t, Moments> lanes;
  const auto of_lane = [&](uint64_t load) {
    const auto [entry, added] = lanes.try_emplace(load);
    if (added) {
      entry->second =
          OfLane(geometry.lane_bits, geometry.draws_per_group(), load);
    }
    return entry->second;
  };
  const Moments filter = OfMean(geometry.blocks, num_keys, [&](uint64_t load) {
    return OfProduct(OfMean(geometry.lanes, load, of_lane), geometry.groups);
  });
  if (filter.variance <= 0 || exact <= 0) return {exact, 0};
  return {exact,
          std::min(filter.variance / filter.mean / filter.mean, 1 / exact - 1)};
}

double IdealFill(const Geometry& geometry, uint64_t num_keys) {
  const double in_own_lane =
      -std::expm1(geometry.draws_per_group() *
                  std::log1p(-1 / static_cast<double>(geometry.lane_bits)));
  const double by_one_key =
      in_own_lane / static_cast<double>(geometry.blocks * geometry.lanes);
  return -std::expm1(static_cast<double>(num_keys) * std::log1p(-by_one_key));
}

std::vector<double> IdealDistinctBits(const Geometry& geometry) {
  const std::vector<double> in_group =
      DistinctValues(geometry.lane_bits, geometry.draws_per_group());
  std::vector<double> chances = {1};
  for (int group = 0; group < geometry.groups; ++group) {
    std::vector<double> next(chances.size() + in_group.size() - 1);
    for (size_t i = 0; i < chances.size(); ++i) {
      for (size_t j = 0; j < in_group.size(); ++j) {
        next[i + j] += chances[i] * in_group[j];
      }
    }
    chances = std::move(next);
  }
  return chances;
}

}  // namespace bloomlab
