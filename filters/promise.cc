// PromisedFpr: what a strategy adds to the exact F even when its hash is good.
// Every term falls as M grows and rises with N, which the sizing relies on.

#include <algorithm>
#include <cmath>

#include "bloomlab/filters/sizing.h"
#include "bloomlab/filters/theory.h"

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

// Reducing 2^bits values onto a range gives some cells one value more than the
// others, so more keys and more queries. This is the mean of f(keys) over the
// two kinds of cell, each with the key count that its load corresponds to.
template <class Function>
double MeanOverUnevenCells(int bits, uint64_t range, uint64_t num_keys,
                           Function f) {
  const double per_cell = std::ldexp(1.0, bits) / static_cast<double>(range);
  if (per_cell > 1e4) return f(num_keys);  // Loads differ by 0.01% at most.
  const auto at = [&](double values) {
    const double keys = static_cast<double>(num_keys) * values / per_cell;
    return f(static_cast<uint64_t>(std::min(std::round(keys), 0x1p56)));
  };
  const double fewer = std::floor(per_cell);
  const double share_of_more = (per_cell - fewer) * (fewer + 1) / per_cell;
  return std::lerp(at(fewer), at(fewer + 1), share_of_more);
}

// The exact F, where each draw is made from only `bits` bits.
double FprOfNarrowDraws(const Layout& layout, Geometry geometry,
                        uint64_t num_keys, int bits) {
  if (layout.blocked()) {
    if (bits < 32) {
      const uint64_t reached = (uint64_t{1} << bits) / geometry.lanes;
      geometry.lane_bits = std::clamp<uint64_t>(reached, 1, geometry.lane_bits);
    }
    return MeanOverUnevenCells(
        bits, geometry.blocks, num_keys,
        [&](uint64_t keys) { return ExactFpr(geometry, keys); });
  }
  const double per_draw = MeanOverUnevenCells(
      bits, geometry.group_bits(), num_keys, [&](uint64_t keys) {
        return std::pow(ExactFpr(geometry, keys), 1.0 / geometry.k);
      });
  return std::pow(per_draw, geometry.k);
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

double PromisedFpr(const Layout& layout, const Geometry& geometry,
                   uint64_t num_keys, const Strategy& strategy) {
  if (strategy.scheme != Scheme::kRemix) {
    const double fpr =
        FprOfNarrowDraws(layout, geometry, num_keys, strategy.hash_bits);
    if (strategy.scheme == Scheme::kSeeded || geometry.k <= 2) return fpr;
    return Either(fpr, FloorOfPairs(geometry, num_keys, strategy));
  }
  const auto keys = static_cast<double>(num_keys);
  const double same_hash =
      CollisionChance(keys, std::ldexp(1.0, strategy.hash_bits));
  if (!layout.parquet_salts) {
    return Either(ExactFpr(geometry, num_keys), same_hash);
  }
  const double same_bits = CollisionChance(
      keys, std::ldexp(static_cast<double>(geometry.blocks), kParquetHalfBits));
  return Either(FprOfNarrowDraws(layout, geometry, num_keys, kParquetHalfBits),
                Either(same_hash, same_bits));
}

}  // namespace bloomlab
