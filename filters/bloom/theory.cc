// The exact F is three nested binomial means, one for each level of a geometry:
// over the keys in the query's block, over those of them in its lane, and over
// their draws that land near its bits. Every term is positive, so doubles keep
// about ten digits where the closed form, an alternating sum, keeps none.

#include "bloomlab/filters/bloom/theory.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <vector>

namespace bloomlab {
namespace {

// The mean of f(i) over i ~ Binomial(n, p), for an f that rises within [0, 1].
// Weights are relative to the mode's, so no factorial is ever formed.
template <class Function>
double BinomialMean(uint64_t n, double p, Function&& f) {
  constexpr double kNegligible = 1e-14;
  constexpr double kSaturated = 1 - 1e-12;
  if (p == 1) return f(n);

  // An overfull filter must not cost a walk over a million loads.
  const double mean = static_cast<double>(n) * p;
  const double least = mean - 10 * std::sqrt(mean);
  if (least > 0 && f(static_cast<uint64_t>(least)) >= kSaturated) return 1;

  const double odds = p / (1 - p);
  const auto rise = [&](uint64_t i) {  // P(i + 1) / P(i)
    return odds * static_cast<double>(n - i) / static_cast<double>(i + 1);
  };
  const uint64_t mode = std::min(n, static_cast<uint64_t>(mean + p));
  double sum = f(mode);
  double total_weight = 1;
  double weight = 1;
  for (uint64_t i = mode; i > 0 && weight > kNegligible; --i) {
    weight /= rise(i - 1);
    total_weight += weight;
    sum += weight * f(i - 1);
  }
  // Rare heavy loads make most of a small F, so this tail is cut by the sum.
  weight = 1;
  for (uint64_t i = mode; i < n && weight > kNegligible * sum + 1e-300; ++i) {
    weight *= rise(i);
    total_weight += weight;
    sum += weight * f(i + 1);
  }
  return sum / total_weight;
}

// A lane in which each key, and the query, draws `draws` bits with repeats.
// Only min(draws, bits) watched bits, which include the query's, are followed.
class LaneModel {
 public:
  LaneModel(uint64_t bits, int draws)
      : bits_(static_cast<double>(bits)),
        draws_(draws),
        watched_(static_cast<int>(std::min<uint64_t>(bits, draws))) {
    if (draws == 1) return;
    // Before any hit, all of the query's distinct bits are missing.
    missing_.assign(watched_ + 1, 0);
    missing_[0] = 1;
    for (int draw = 1; draw <= draws; ++draw) {
      for (int j = std::min(draw, watched_); j > 0; --j) {
        missing_[j] =
            (missing_[j] * j + missing_[j - 1] * (bits_ - j + 1)) / bits_;
      }
      missing_[0] = 0;
    }
    covered_.push_back(0);
  }

  double Fpr(uint64_t num_keys) {
    if (num_keys == 0) return 0;
    if (draws_ == 1) {
      return -std::expm1(static_cast<double>(num_keys) *
                         std::log1p(-1 / bits_));
    }
    // After this many hits, a watched bit is still clear with chance e^-35.
    const auto enough =
        static_cast<uint64_t>(watched_ * (std::log(watched_) + 35));
    return BinomialMean(
        num_keys * draws_, watched_ / bits_,
        [&](uint64_t hits) { return hits > enough ? 1 : Covered(hits); });
  }

 private:
  // The chance that so many hits on the watched bits set all of the query's.
  double Covered(uint64_t hits) {
    const double each = 1.0 / watched_;
    while (covered_.size() <= hits) {
      for (int j = 0; j < watched_; ++j) {
        missing_[j] =
            (missing_[j] * (watched_ - j) + missing_[j + 1] * (j + 1)) * each;
      }
      missing_[watched_] = 0;
      covered_.push_back(std::min(missing_[0], 1.0));
    }
    return covered_[hits];
  }

  double bits_;
  int draws_;
  int watched_;
  std::vector<double> missing_;  // P(j of the query's bits are still clear)
  std::vector<double> covered_;  // By the number of hits.
};

// Remembers a function of a load, for the loads that blocks commonly have.
class LoadTable {
 public:
  template <class Function>
  double Get(uint64_t load, Function&& compute) {
    if (load >= kMaxLoad) return compute();
    if (load >= values_.size()) values_.resize(load + 1, kUnknown);
    if (values_[load] == kUnknown) values_[load] = compute();
    return values_[load];
  }

 private:
  static constexpr uint64_t kMaxLoad = 1 << 14;
  static constexpr double kUnknown = -1;

  std::vector<double> values_;
};

// The F of one block, by the number of keys in it.
class BlockModel {
 public:
  explicit BlockModel(const Geometry& geometry)
      : groups_(geometry.groups),
        lanes_(geometry.lanes),
        lane_(geometry.lane_bits, geometry.draws_per_group()) {}

  double Fpr(uint64_t load) {
    const auto lane_fpr = [&](uint64_t keys) {
      return lane_fprs_.Get(keys, [&] { return lane_.Fpr(keys); });
    };
    return fprs_.Get(load, [&] {
      return std::pow(BinomialMean(load, 1.0 / lanes_, lane_fpr), groups_);
    });
  }

 private:
  int groups_;
  int lanes_;
  LaneModel lane_;
  LoadTable lane_fprs_;
  LoadTable fprs_;
};

// A block's model holds for every M and N, and the layouts have few of them.
BlockModel& SharedBlockModel(const Geometry& geometry) {
  thread_local std::map<std::tuple<int, int, uint64_t, int>, BlockModel> models;
  return models
      .try_emplace(
          {geometry.groups, geometry.lanes, geometry.lane_bits, geometry.k},
          geometry)
      .first->second;
}

}  // namespace

double ExactFpr(const Geometry& geometry, uint64_t num_keys) {
  if (geometry.blocks == 1 && geometry.lanes == 1) {
    LaneModel lane(geometry.lane_bits, geometry.draws_per_group());
    return std::pow(lane.Fpr(num_keys), geometry.groups);
  }
  BlockModel& block = SharedBlockModel(geometry);
  return BinomialMean(num_keys, 1 / static_cast<double>(geometry.blocks),
                      [&](uint64_t load) { return block.Fpr(load); });
}

double TextbookFpr(uint64_t num_bits, uint64_t num_keys, int k) {
  const double draws_per_bit =
      k * static_cast<double>(num_keys) / static_cast<double>(num_bits);
  return std::pow(-std::expm1(-draws_per_bit), k);
}

}  // namespace bloomlab
