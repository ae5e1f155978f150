#include "bloomlab/experiments/compare/candidates.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A filter planned for exactly F would exceed it on every other seed, and a
// verdict allows twice the tolerance. The margin costs about 2% in memory.
constexpr double kHeadroom = 1 - 2 * kTolerance;

// A sample of S keys needs S x F or S x sqrt(F) of at least this much, or it
// would hold too few false positives to speak for the keys at large.
constexpr double kKeysTimesFpr = 40;
constexpr double kKeysTimesRootFpr = 800;

// The sum of time and F x cost is least where the second equals the time that
// it takes to lower F by a factor of e, which is about a nanosecond at most.
constexpr double kLikeliestMissSeconds = 0.5e-9;
constexpr double kOtherMissSeconds[] = {0.1e-9, 2.5e-9};

// Without --memory, a filter may be twice the size of the leanest, or a page.
constexpr uint64_t kUnaskedFactor = 2;
constexpr uint64_t kTriflingBits = uint64_t{4096} * 8;

struct Limits {
  double planned_fpr;
  double max_fpr;  // Taken if the memory does not allow the planned one.
  uint64_t max_bits;
};

absl::StatusOr<Sizing> Leanest(const Question& question, double fpr) {
  absl::StatusOr<Sizing> leanest;
  for (const FilterType* type : question.types) {
    const absl::StatusOr<Sizing> sizing = type->Size({question.num_keys, fpr});
    if (!leanest.ok() ||
        (sizing.ok() && sizing->spec.num_bits < leanest->spec.num_bits)) {
      leanest = sizing;
    }
  }
  return leanest;
}

absl::StatusOr<Limits> LimitsOf(const Question& question,
                                double miss_seconds_per_lookup) {
  const double max_fpr = question.fpr.value_or(0.5);
  double fpr = kHeadroom * max_fpr;
  if (question.miss_seconds) {
    fpr =
        std::min(fpr, std::max(miss_seconds_per_lookup / *question.miss_seconds,
                               LowestMeasurableFpr(question.keys->capacity())));
  }
  if (question.max_bytes) {
    return Limits{fpr, max_fpr,
                  8 * std::min(*question.max_bytes, kMaxBits / 8)};
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Sizing leanest, Leanest(question, fpr));
  return Limits{fpr, max_fpr,
                std::clamp(kUnaskedFactor * leanest.spec.num_bits,
                           kTriflingBits, kMaxBits)};
}

// The least memory that gives the planned F; failing that, the best F that
// fits.
std::optional<Sizing> Fit(const Question& question, const Limits& limits,
                          const FilterType& type, const Strategy& strategy) {
  const double fpr = limits.planned_fpr;
  auto sizing = type.Size({question.num_keys, {}, limits.max_bits}, strategy);
  if (sizing.ok() && sizing->fpr < fpr) {
    sizing = type.Size({question.num_keys, fpr}, strategy);
  }
  if (sizing.ok() && sizing->fpr < fpr / 2) {
    // So empty a filter has an F too low to measure, and a needlessly large K.
    sizing = type.Size({{}, fpr, sizing->spec.num_bits}, strategy);
  }
  if (!sizing.ok() || sizing->fpr > limits.max_fpr) return std::nullopt;
  return *sizing;
}

std::string Shortfall(const Question& question, const Limits& limits,
                      const absl::StatusOr<Sizing>& needed) {
  if (!needed.ok()) return std::string(needed.status().message());
  return absl::StrFormat(
      "needs %s, and %s", SizeOf(needed->spec.num_bits),
      question.max_bytes
          ? "--memory allows " + SizeOf(limits.max_bits)
          : "without --memory the limit is twice the leanest layout");
}

// The type would fit with an ideal hash, so the strategy is the cause.
Rejection FloorTooHigh(const Question& question, const Limits& limits,
                       const Candidate& candidate) {
  const auto& [type, num_bits, parameter, strategy] = candidate.spec();
  const std::string& scheme = SchemeName(strategy.scheme);
  const auto best =
      type->Size({question.num_keys, {}, limits.max_bits}, strategy);
  const bool pairs = candidate.pairs_in_block();
  std::string cause =
      absl::StrCat("collisions of ", strategy.hash_bits, " bits");
  if (pairs) cause = "too few distinct patterns";
  if (strategy.hash->moduli && strategy.hash_bits == strategy.hash->bits) {
    cause = "unreached bits above the prime";
  }
  return {
      pairs ? scheme + " in a block" : HashName(strategy) + " under " + scheme,
      "floor at the full N",
      absl::StrFormat("%s leave F at %s in %s, with N = %s in %s", cause,
                      FormatFpr(best.ok() ? best->fpr : 1), type->name,
                      FormatCount(question.num_keys), SizeOf(limits.max_bits))};
}

}  // namespace

double LowestMeasurableFpr(uint64_t sample_keys) {
  const auto keys = static_cast<double>(sample_keys);
  return std::max(
      kLowestComparedFpr,
      std::min(kKeysTimesFpr / keys, std::pow(kKeysTimesRootFpr / keys, 2)));
}

uint64_t KeysNeeded(const Question& question) {
  const double fpr = std::max(question.fpr.value_or(0.1), kLowestComparedFpr);
  return std::llround(
      std::min(kKeysTimesFpr / fpr, kKeysTimesRootFpr / std::sqrt(fpr)));
}

absl::Status CheckMeasurable(const Question& question) {
  const double fpr = question.fpr.value_or(0.1);
  if (fpr < kLowestComparedFpr) {
    return BadInput(
        "F = %g is too rare to measure, however many keys there are: compare "
        "at --fpr %g, then size the winner with `bloomlab plan --hash`",
        fpr, kLowestComparedFpr);
  }
  const uint64_t needed = KeysNeeded(question);
  if (question.keys->capacity() >= needed) return absl::OkStatus();
  return BadInput(
      "%s has too few keys to measure F = %s: that takes %s distinct keys, and "
      "it has %s",
      question.keys->name(), FormatFpr(fpr), FormatCount(needed),
      FormatCount(question.keys->capacity()));
}

std::string SizeOf(uint64_t num_bits) {
  return FormatBytes(static_cast<double>(num_bits) / 8);
}

std::string HashName(const Strategy& strategy) {
  if (strategy.hash_bits == strategy.hash->bits) return strategy.hash->name;
  return absl::StrCat(strategy.hash->name, "/", strategy.hash_bits);
}

std::string Candidate::hash_name() const { return HashName(spec().strategy); }

std::string Candidate::name() const {
  return absl::StrCat(spec().type->name, " ", hash_name(), " ",
                      SchemeName(spec().strategy.scheme));
}

bool Candidate::pairs_in_block() const {
  const Layout* layout = spec().type->AsBloom();
  const Scheme scheme = spec().strategy.scheme;
  return layout != nullptr && layout->blocked() &&
         (scheme == Scheme::kDouble || scheme == Scheme::kEnhanced);
}

// The type sizes it, since bits per key may depend on N. So may the parameter,
// unless it is a Bloom filter's K.
Sizing Candidate::ScaledTo(uint64_t max_keys) const {
  if (max_keys >= sizing.num_keys) return sizing;
  const FilterType& type = *spec().type;
  Goal goal = {max_keys, 1.001 * type.IdealFpr(spec(), sizing.num_keys)};
  if (type.AsBloom()) goal.k = spec().parameter;
  Sizing scaled = type.Size(goal).value_or(Sizing{spec(), max_keys, 0});
  scaled.spec.strategy = spec().strategy;
  return scaled;
}

absl::StatusOr<std::vector<Candidate>> SizeCandidates(
    const Question& question) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Limits limits,
                            LimitsOf(question, kLikeliestMissSeconds));
  std::vector<Candidate> candidates;
  bool any_fits = false;
  for (const FilterType* type : question.types) {
    std::optional<Rejection> rejection;
    if (!Fit(question, limits, *type, {})) {
      rejection = {type->name, "does not fit",
                   Shortfall(question, limits,
                             type->Size({question.num_keys, limits.max_fpr}))};
    }
    any_fits |= !rejection;
    for (const Strategy& strategy : question.strategies) {
      if (!type->CheckStrategy(strategy).ok()) continue;
      candidates.push_back({{{type, 0, 0, strategy}, 0, 0}, rejection});
    }
  }
  if (candidates.empty()) {
    return question.types.front()->CheckStrategy(question.strategies.front());
  }
  if (!any_fits) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Sizing leanest,
                              Leanest(question, limits.max_fpr));
    return BadInput("no layout fits N = %s at F = %s: the leanest, %s, %s",
                    FormatCount(question.num_keys), FormatFpr(limits.max_fpr),
                    leanest.spec.type->name,
                    Shortfall(question, limits, leanest));
  }
  BLOOMLAB_RETURN_IF_ERROR(
      ParallelFor(candidates.size(), question.num_threads, [&](size_t i) {
        Candidate& c = candidates[i];
        if (c.rejection) return absl::OkStatus();
        if (auto fit =
                Fit(question, limits, *c.spec().type, c.spec().strategy)) {
          c.sizing = *fit;
        } else {
          c.rejection = FloorTooHigh(question, limits, c);
        }
        return absl::OkStatus();
      }));
  return candidates;
}

std::vector<Candidate> OtherSizes(const Question& question,
                                  const Candidate& candidate) {
  const FilterSpec& spec = candidate.spec();
  std::vector<Candidate> others;
  for (const double seconds : kOtherMissSeconds) {
    const absl::StatusOr<Limits> limits = LimitsOf(question, seconds);
    if (!limits.ok()) continue;
    const auto fit = Fit(question, *limits, *spec.type, spec.strategy);
    if (fit && fit->spec != spec) others.push_back({*fit});
  }
  return others;
}

}  // namespace bloomlab
