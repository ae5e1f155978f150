// PromisedFpr: what a strategy adds to the exact F even when its hash is good.
// Every term falls as M grows and rises with N, which the sizing relies on.

#include <algorithm>
#include <cmath>

#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

// Parquet takes the block from one half of the hash and the bits from the
// other.
constexpr int kParquetHalfBits = 32;

// The chance that a query equals one of `keys` keys, each one of `values`.
double CollisionChance(double keys, double values) {
  return -std::expm1(-keys / values);
}

double Either(double a, double b) { return a + b - a * b; }

// Reducing `values` equally likely values onto a range gives some cells one
// value more than the others, or leaves cells with none. This is the mean of
// f(keys) over the two kinds of cell, as queries meet them, each with the key
// count that its load corresponds to.
template <class Function>
double MeanOverUnevenCells(double values, uint64_t range, uint64_t num_keys,
                           Function f) {
  const double per_cell = values / static_cast<double>(range);
  if (per_cell > 1e4) return f(num_keys);  // Loads differ by 0.01% at most.
  const auto at = [&](double in_cell) {
    const double keys = static_cast<double>(num_keys) * in_cell / per_cell;
    return f(static_cast<uint64_t>(std::min(std::round(keys), 0x1p56)));
  };
  const double fewer = std::floor(per_cell);
  const double share_of_more = (per_cell - fewer) * (fewer + 1) / per_cell;
  return std::lerp(at(fewer), at(fewer + 1), share_of_more);
}

// How many values a draw of this strategy has before it is reduced to `range`.
// The division family has those below a random prime: `quantile` says where
// among the possible primes it lies.
double ValuesOfDraw(const Strategy& strategy, int k, uint64_t range,
                    double quantile) {
  const double values = std::ldexp(1.0, strategy.hash_bits);
  if (!strategy.hash->moduli) return values;
  const auto [low, high] = strategy.hash->moduli(range, k + 1);
  return std::min(values, std::lerp(low, high, quantile));
}

// The exact F, where each draw has only the values that the strategy gives it.
double FprOfNarrowDraws(const Layout& layout, Geometry geometry,
                        uint64_t num_keys, const Strategy& strategy) {
  const int bits = strategy.hash_bits;
  if (layout.blocked()) {
    if (bits < 32) {
      const uint64_t reached = (uint64_t{1} << bits) / geometry.lanes;
      geometry.lane_bits = std::clamp<uint64_t>(reached, 1, geometry.lane_bits);
    }
    // One prime decides how many blocks are reached, so take the least.
    return MeanOverUnevenCells(
        ValuesOfDraw(strategy, geometry.k, geometry.blocks, 0), geometry.blocks,
        num_keys, [&](uint64_t keys) { return ExactFpr(geometry, keys); });
  }
  // The mean over a draw's prime. In `classic` this is up to 3 times too high
  // for `division-small`, as it lets all K draws crowd below the same prime.
  const int points = strategy.hash->moduli ? 8 : 1;
  const uint64_t range = geometry.group_bits();
  double sum = 0;
  for (int i = 0; i < points; ++i) {
    sum += MeanOverUnevenCells(
        ValuesOfDraw(strategy, geometry.k, range, (i + 0.5) / points), range,
        num_keys, [&](uint64_t keys) {
          return std::pow(ExactFpr(geometry, keys), 1.0 / geometry.k);
        });
  }
  return std::pow(sum / points, geometry.k);
}

// Under `double` and `enhanced`, a key's bits follow from a pair (a, b) out of
// r^2, with r the bits of a lane. An estimate from the leading terms.
double FloorOfPairs(const Geometry& geometry, uint64_t num_keys,
                    const Strategy& strategy) {
  const double range = std::min(static_cast<double>(geometry.lane_bits),
                                std::ldexp(1.0, strategy.hash_bits));
  const double load =
      static_cast<double>(num_keys) / static_cast<double>(geometry.blocks);
  const double fill =
      CollisionChance(load * geometry.draws_per_group(),
                      static_cast<double>(geometry.group_bits()));

  // The pairs whose bits cover the query's, each weighted by the chance that
  // other keys set the rest: its own, and three that share every second bit.
  double covering_pairs = 1 + 3 * std::pow(fill, std::floor(geometry.k / 2.0));
  const double same_lane = 1.0 / geometry.lanes;
  covering_pairs *=
      std::pow(Either(same_lane, std::pow(fill, geometry.draws_per_group())),
               geometry.groups);
  double short_cycles = 0;
  if (strategy.scheme == Scheme::kDouble && geometry.draws_per_group() > 1) {
    double chance = 1;
    double shifts = 1;
    for (int i = 1; i < geometry.draws_per_group(); ++i) {
      chance *= std::pow(fill, geometry.groups);
      shifts += 2 * chance;  // The same stride, i steps along.
      // Up to i - 1 strides a group come back to their start after i steps.
      short_cycles += geometry.groups * std::max(1, i - 1) * chance / range;
    }
    covering_pairs *= 2 * shifts;  // And the opposite stride.
  } else if (geometry.lanes > 1) {
    covering_pairs *= 2;  // A margin for partial overlaps, from simulation.
  }
  return Either(CollisionChance(load * covering_pairs, range * range),
                std::min(short_cycles, 1.0));
}

}  // namespace

double Layout::PromisedFpr(const FilterSpec& spec, uint64_t num_keys) const {
  if (spec.strategy.hash == nullptr) return IdealFpr(spec, num_keys);
  const Geometry geometry = GeometryOf(spec);
  const Strategy& strategy = spec.strategy;
  if (strategy.scheme != Scheme::kRemix) {
    const double fpr = FprOfNarrowDraws(*this, geometry, num_keys, strategy);
    if (strategy.scheme == Scheme::kSeeded || geometry.k <= 2) return fpr;
    return Either(fpr, FloorOfPairs(geometry, num_keys, strategy));
  }
  if (!traits.parquet_salts) return FilterType::PromisedFpr(spec, num_keys);
  const auto keys = static_cast<double>(num_keys);
  const double same_hash =
      CollisionChance(keys, std::ldexp(1.0, strategy.hash_bits));
  const Strategy half = {strategy.hash, strategy.scheme, kParquetHalfBits};
  const double same_bits = CollisionChance(
      keys, std::ldexp(static_cast<double>(geometry.blocks), kParquetHalfBits));
  return Either(FprOfNarrowDraws(*this, geometry, num_keys, half),
                Either(same_hash, same_bits));
}

}  // namespace bloomlab
