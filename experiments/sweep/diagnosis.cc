// Why a cell deviates from theory, from the evidence of its most deviant trial.
// Nothing here looks at which hash it is. docs/theory.md lists the causes.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/str_join.h"
#include "bloomlab/experiments/sweep/measure.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/filters/bloom/fill.h"
#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

using Finding = std::optional<std::string>;
using Bits = std::vector<uint64_t>;

constexpr uint64_t kSampleKeys = 1 << 16;
// Evidence counts once chance would give it less often than e^-20.
constexpr double kSurprise = 20;

// Minus the log of Chernoff's bound on so many rare events.
double Surprise(double seen, double expected) {
  if (seen <= expected) return 0;
  return seen * std::log(seen / std::max(expected, 1e-300)) - seen + expected;
}

template <class Visit>
void ForEachKeysBits(const Filter& filter, const KeyRange& keys, Visit visit) {
  KeyBuffer buffer;
  for (uint64_t i = 0; i < keys.num_batches(); ++i) {
    for (const Bits& bits : filter.BitsOf(keys.Batch(i, buffer))) visit(bits);
  }
}

// The share of the array in stretches that are too long to be empty by chance.
double ShareInEmptyStretches(const Cell& cell, const Filter& filter) {
  const Geometry& geometry = filter.geometry();
  const bool blocked = geometry.blocks > 1;
  const uint64_t unit_bits = blocked ? geometry.block_bits() : 64;
  const uint64_t units = geometry.num_bits() / unit_bits;
  if (units == 0) return 0;
  const double hits_per_unit =
      static_cast<double>(cell.num_keys * (blocked ? 1 : geometry.k)) *
      static_cast<double>(unit_bits) / static_cast<double>(geometry.num_bits());
  const double too_long = (kSurprise + std::log(units)) / hits_per_unit;
  uint64_t unreached = 0;
  uint64_t stretch = 0;
  for (uint64_t unit = 0; unit <= units; ++unit) {
    if (unit < units &&
        CountOnes(filter.words(), unit * unit_bits, unit_bits) == 0) {
      ++stretch;
      continue;
    }
    if (static_cast<double>(stretch) > too_long) unreached += stretch;
    stretch = 0;
  }
  return static_cast<double>(unreached) / static_cast<double>(units);
}

// The share of a cache line's positions that are clear in every line.
double ShareInEmptyColumns(const Filter& filter) {
  std::array<uint64_t, 8> line = {};
  const double ones = filter.Fill() * static_cast<double>(filter.num_bits());
  if (ones < 2 * kSurprise * 512) return 0;
  size_t index = 0;
  for (const uint64_t word : filter.words())
    line[index++ % line.size()] |= word;
  return 1 - static_cast<double>(CountOnes(line, 0, 512)) / 512;
}

Finding UnreachedBits(const Cell& cell, const Filter& filter) {
  const double share = 1 - (1 - ShareInEmptyStretches(cell, filter)) *
                               (1 - ShareInEmptyColumns(filter));
  if (share < 0.005) return std::nullopt;
  return absl::StrFormat("unreached bits: %.3g%% of the array is never reached",
                         100 * share);
}

// Pearson's test on the loads that a sample of the members gives the blocks.
Finding BlockLoads(const Trial& trial, const Filter& filter) {
  if (filter.geometry().blocks == 1) return std::nullopt;
  const KeyRange sample =
      trial.FirstKeys(std::min(trial.cell.num_keys, 4 * kSampleKeys));
  std::unordered_map<uint64_t, uint32_t> loads;
  double pairs = 0;
  ForEachKeysBits(filter, sample, [&](const Bits& bits) {
    pairs += loads[bits.front() / filter.geometry().block_bits()]++;
  });
  const auto keys = static_cast<double>(sample.count);
  const auto blocks = static_cast<double>(filter.geometry().blocks);
  const double expected = keys * (keys - 1) / 2 / blocks;
  if (std::max(Surprise(pairs, expected), Surprise(expected, pairs + 1)) <
      2 * kSurprise) {
    return std::nullopt;
  }
  const double dispersion =
      (blocks / keys * (2 * pairs + keys) - keys) / (blocks - 1);
  return absl::StrFormat(
      "%s block loads: their variance is %.3g times that of chance",
      pairs > expected ? "uneven" : "too even", dispersion);
}

// Keys with few distinct bits pass more often. Reports the excess of such keys
// that adds most to F.
Finding FewDistinctBits(const Trial& trial, const Filter& filter,
                        double theory) {
  const KeyRange sample =
      trial.FirstKeys(std::min(trial.cell.keys->capacity(), kSampleKeys));
  const std::vector<double> ideal = IdealDistinctBits(filter.geometry());
  std::vector<double> seen(ideal.size());
  ForEachKeysBits(filter, sample,
                  [&](const Bits& bits) { ++seen[bits.size()]; });

  const auto keys = static_cast<double>(sample.count);
  const double fill = IdealFill(filter.geometry(), trial.cell.num_keys);
  Finding finding;
  double largest_effect = 0.01 * theory;
  double share = 0;
  double ideal_share = 0;
  for (int bits = 1; bits < filter.geometry().k; ++bits) {
    share += seen[bits] / keys;
    ideal_share += ideal[bits];
    const double effect = (share - ideal_share) * std::pow(fill, bits);
    if (effect > largest_effect &&
        Surprise(share * keys, ideal_share * keys) > kSurprise) {
      largest_effect = effect;
      finding = absl::StrFormat(
          "fewer than K distinct bits: %s of keys set at most %d of %d, "
          "against %s by chance",
          FormatFpr(share), bits, filter.geometry().k, FormatFpr(ideal_share));
    }
  }
  return finding;
}

// Visits the bits of up to `most` keys that pass, and counts the keys asked.
template <class Visit>
uint64_t ForEachPassing(const Filter& filter, const KeyRange& keys,
                        uint64_t most, Visit visit) {
  KeyBuffer buffer;
  const auto found = std::make_unique<bool[]>(keys.batch_size);
  uint64_t asked = 0;
  for (uint64_t i = 0; i < keys.num_batches() && most > 0; ++i) {
    const KeyBatch batch = keys.Batch(i, buffer);
    filter.MayContain(batch, found.get());
    for (size_t j = 0; j < batch.size() && most > 0; ++j, ++asked) {
      if (!found[j]) continue;
      visit(filter.BitsOf(batch.Slice(j, 1)).front());
      --most;
    }
  }
  return asked;
}

// The chance, or a little more, that two ideally hashed keys have the same
// bits.
double IdealTwinChance(const Geometry& geometry) {
  double in_group = 1.0 / geometry.lanes;
  for (int i = 1; i <= geometry.draws_per_group(); ++i) {
    in_group *= std::min(1.0, i / static_cast<double>(geometry.lane_bits));
  }
  return std::pow(in_group, geometry.groups) /
         static_cast<double>(geometry.blocks);
}

// Absent keys that have the very bits of a member.
struct Twins {
  double rate = 0;   // Among absent keys.
  double share = 0;  // Among false positives.
};

// None if chance explains them. The filter is left holding only some false
// positives, which few members but their twins pass.
Twins FindTwins(const Trial& trial, double fpr, Filter& filter) {
  constexpr uint64_t kSuspects = 2000;
  const double wanted = std::clamp(kSuspects / fpr, 1e4, 3e7);
  std::unordered_map<Bits, uint64_t, absl::Hash<Bits>> suspects;
  const auto asked = static_cast<double>(
      ForEachPassing(filter,
                     trial.NonMembers(std::min(static_cast<uint64_t>(wanted),
                                               trial.cell.max_queries())),
                     kSuspects, [&](const Bits& bits) { ++suspects[bits]; }));

  filter.Clear();
  double false_positives = 0;
  for (const auto& [bits, count] : suspects) {
    false_positives += static_cast<double>(count);
    for (const uint64_t bit : bits) {
      filter.mutable_words()[bit / 64] |= uint64_t{1} << (bit % 64);
    }
  }
  double twins = 0;
  ForEachPassing(filter, trial.Members(), kSampleKeys, [&](const Bits& bits) {
    if (const auto suspect = suspects.extract(bits)) {
      twins += static_cast<double>(suspect.mapped());
    }
  });
  const double by_chance =
      -std::expm1(-static_cast<double>(trial.cell.num_keys) *
                  IdealTwinChance(filter.geometry()));
  if (Surprise(twins, asked * by_chance) < kSurprise) return {};
  return {twins / asked, twins / false_positives};
}

std::string DescribeTwins(const Cell& cell, const Twins& twins) {
  const auto [rate, share] = twins;
  const auto keys = static_cast<double>(cell.num_keys);
  // rate = 1 - exp(-N / 2^bits)
  const double bits = std::log2(rate < 1 ? keys / -std::log1p(-rate) : keys);
  return absl::StrFormat(
      "hash collisions: %.0f%% of the false positives have the very bits of a "
      "member, as with a hash of %s%.0f bits",
      100 * share, rate < 1 ? "" : "at most ", std::max(0.0, bits));
}

// Always at least one: what is no fault of insertion is one of lookup. Only a
// Bloom filter's bits can be examined.
absl::StatusOr<std::vector<std::string>> FindCauses(
    const Cell& cell, const Measurement& measurement) {
  const std::vector<uint64_t>& counts = measurement.counts.false_positives;
  const double theory = measurement.ideal.mean;
  const double fpr = measurement.counts.fpr();
  const bool worse = fpr > theory;
  if (!measurement.counts.fill) {
    return std::vector{
        absl::StrFormat("off its model: absent keys pass %.3g times as often "
                        "as with an ideal hash",
                        fpr / theory)};
  }
  const BloomFill& fill = *measurement.counts.fill;
  const auto [fewest, most] = std::ranges::minmax_element(counts);
  const Trial trial = Trial::Of(cell, (worse ? most : fewest) - counts.begin());
  BLOOMLAB_ASSIGN_OR_RETURN(const auto built, trial.Build());
  Filter& filter = *built->AsBloom();

  std::vector<std::string> causes;
  for (const Finding& finding :
       {FewDistinctBits(trial, filter, theory), UnreachedBits(cell, filter),
        BlockLoads(trial, filter)}) {
    if (finding) causes.push_back(*finding);
  }
  const Twins twins = worse ? FindTwins(trial, fpr, filter) : Twins();
  const double share_of_excess = worse ? twins.share * fpr / (fpr - theory) : 0;
  const bool mostly_twins = share_of_excess > 0.5;
  if (share_of_excess > 0.1) {
    causes.insert(mostly_twins ? causes.begin() : causes.end(),
                  DescribeTwins(cell, twins));
  }
  // Whether the bits that were set would give ideal queries the F of theory.
  const double noise = std::sqrt(measurement.ideal.relative_variance /
                                 static_cast<double>(counts.size()));
  const bool fill_is_right =
      std::abs(fill.fpr / theory - 1) <= kTolerance + 4 * noise;
  if (fill_is_right && !mostly_twins) {
    causes.push_back(
        absl::StrFormat("correlated probes: the fill is right and implies an F "
                        "of %s, but absent keys pass %.3g times as often",
                        FormatFpr(fill.fpr), fpr / fill.fpr));
  } else if (causes.empty()) {
    const double ideal = IdealFill(filter.geometry(), cell.num_keys);
    causes.push_back(absl::StrFormat(
        "%s bit loads: %.4g%% of the bits are set, against %.4g%% by chance, "
        "which would give ideal queries an F of %s",
        fill.share > ideal ? "too even" : "uneven", 100 * fill.share,
        100 * ideal, FormatFpr(fill.fpr)));
  }
  return causes;
}

std::string DescribeScatter(const Counts& counts) {
  const auto [fewest, most] = std::ranges::minmax(counts.false_positives);
  const auto queries = static_cast<double>(counts.queries_per_trial);
  return absl::StrFormat("erratic: F runs from %s to %s between trials",
                         FormatFpr(static_cast<double>(fewest) / queries),
                         FormatFpr(static_cast<double>(most) / queries));
}

}  // namespace

absl::StatusOr<std::string> Diagnose(const Cell& cell,
                                     const Measurement& measurement) {
  if (measurement.counts.false_negatives > 0) {
    return absl::StrFormat(
        "false negatives: %s members were missed, as when a key's hash changes",
        FormatCount(measurement.counts.false_negatives));
  }
  std::vector<std::string> causes;
  if (measurement.verdict == Verdict::kWorse ||
      measurement.verdict == Verdict::kBetter) {
    BLOOMLAB_ASSIGN_OR_RETURN(causes, FindCauses(cell, measurement));
  }
  if (IsErratic(measurement.counts, measurement.ideal)) {
    causes.push_back(DescribeScatter(measurement.counts));
  }
  return absl::StrJoin(causes, "; ");
}

}  // namespace bloomlab
