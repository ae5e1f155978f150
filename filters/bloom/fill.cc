#include "bloomlab/filters/bloom/fill.h"

#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/filters/bloom/fill.cc"
#include "hwy/foreach_target.h"
// Highway's headers must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

uint64_t CountOnesInWords(const uint64_t* words, size_t size) {
  const hn::ScalableTag<uint64_t> d;
  auto sums = hn::Zero(d);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) {
    sums = hn::Add(sums, hn::PopulationCount(hn::LoadU(d, words + i)));
  }
  uint64_t ones = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; i < size; ++i) ones += hwy::PopCount(words[i]);
  return ones;
}

// A block's lanes are whole words or even parts of one.
HWY_INLINE size_t OnesInLane(const uint64_t* words, uint64_t first_bit,
                             uint64_t lane_bits) {
  words += first_bit / 64;
  if (lane_bits <= 64) {
    return hwy::PopCount(*words >> (first_bit % 64) << (64 - lane_bits));
  }
  size_t ones = 0;
  for (size_t i = 0; i < lane_bits / 64; ++i) ones += hwy::PopCount(words[i]);
  return ones;
}

// `passes[ones]` is the chance to pick such a lane and to find its bits set.
double SumOfBlockFprs(const Geometry& geometry, const uint64_t* words,
                      const double* passes) {
  double sum = 0;
  uint64_t bit = 0;
  for (uint64_t block = 0; block < geometry.blocks; ++block) {
    double block_fpr = 1;
    for (int group = 0; group < geometry.groups; ++group) {
      double group_fpr = 0;
      for (int lane = 0; lane < geometry.lanes; ++lane) {
        group_fpr += passes[OnesInLane(words, bit, geometry.lane_bits)];
        bit += geometry.lane_bits;
      }
      block_fpr *= group_fpr;
    }
    sum += block_fpr;
  }
  return sum;
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomlab {
namespace {

HWY_EXPORT(CountOnesInWords);
HWY_EXPORT(SumOfBlockFprs);

// The chance that a query picks this lane of its group and passes it.
double LanePasses(const Geometry& geometry, uint64_t ones) {
  const double fill =
      static_cast<double>(ones) / static_cast<double>(geometry.lane_bits);
  double chance = 1.0 / geometry.lanes;
  for (int i = 0; i < geometry.draws_per_group(); ++i) chance *= fill;
  return chance;
}

}  // namespace

uint64_t CountOnes(std::span<const uint64_t> words, uint64_t first_bit,
                   uint64_t num_bits) {
  const auto ones_in_word_before = [&](uint64_t bit) -> uint64_t {
    if (bit % 64 == 0) return 0;
    return hwy::PopCount(words[bit / 64] << (64 - bit % 64));
  };
  const uint64_t end_bit = first_bit + num_bits;
  return HWY_DYNAMIC_DISPATCH(CountOnesInWords)(words.data() + first_bit / 64,
                                                end_bit / 64 - first_bit / 64) +
         ones_in_word_before(end_bit) - ones_in_word_before(first_bit);
}

double FprFromFill(const Geometry& geometry, std::span<const uint64_t> words) {
  if (geometry.blocks > 1) {
    std::vector<double> passes(geometry.lane_bits + 1);
    for (size_t ones = 0; ones < passes.size(); ++ones) {
      passes[ones] = LanePasses(geometry, ones);
    }
    return HWY_DYNAMIC_DISPATCH(SumOfBlockFprs)(geometry, words.data(),
                                                passes.data()) /
           static_cast<double>(geometry.blocks);
  }
  // The lanes of a single block may have any size.
  double fpr = 1;
  uint64_t bit = 0;
  for (int group = 0; group < geometry.groups; ++group) {
    double group_fpr = 0;
    for (int lane = 0; lane < geometry.lanes; ++lane) {
      group_fpr +=
          LanePasses(geometry, CountOnes(words, bit, geometry.lane_bits));
      bit += geometry.lane_bits;
    }
    fpr *= group_fpr;
  }
  return fpr;
}

double EstimateCount(const Geometry& geometry, uint64_t num_ones) {
  if (num_ones == 0) return 0;
  if (num_ones == geometry.num_bits()) return HUGE_VAL;
  const double set_in_own_lane =
      -std::expm1(geometry.draws_per_group() *
                  std::log1p(-1 / static_cast<double>(geometry.lane_bits)));
  const double set_by_a_key =
      set_in_own_lane / static_cast<double>(geometry.blocks * geometry.lanes);
  const double fill =
      static_cast<double>(num_ones) / static_cast<double>(geometry.num_bits());
  return std::log1p(-fill) / std::log1p(-set_by_a_key);
}

}  // namespace bloomlab
#endif  // HWY_ONCE
