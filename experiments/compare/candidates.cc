#include "bloomlab/experiments/compare/candidates.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A filter planned for exactly F would exceed it on every other seed, and a
// verdict allows twice the tolerance. The margin costs about 2% in memory.
constexpr double kHeadroom = 1 - 2 * kTolerance;

// A verdict takes some 1,200 false positives. A cell may ask each of S keys in
// 32 trials or, when it has few members, in S / 500 trials.
constexpr double kKeysTimesFpr = 40;
constexpr double kKeysTimesRootFpr = 800;

// The sum of time and F x cost is least where the second equals the time that
// it takes to lower F by a factor of e, which is about a nanosecond at most.
constexpr double kLikeliestMissSeconds = 0.5e-9;
constexpr double kOtherMissSeconds[] = {0.1e-9, 2.5e-9};

// Without --memory, a filter may be twice the size of the leanest, or a page.
constexpr uint64_t kUnaskedFactor = 2;
constexpr uint64_t kTriflingBits = uint64_t{4096} * 8;

// The F to plan for, the F to settle for, and the memory that there is.
struct Brief {
  double aim;
  double ceiling;
  uint64_t max_bits;
};

std::string SizeOf(uint64_t num_bits) {
  return FormatBytes(static_cast<double>(num_bits) / 8);
}

absl::StatusOr<Plan> Leanest(const Question& question, double fpr) {
  absl::StatusOr<Plan> leanest;
  for (const Layout* layout : question.layouts) {
    const absl::StatusOr<Plan> plan =
        MakePlan(*layout, {question.num_keys, fpr});
    if (!leanest.ok() || (plan.ok() && plan->geometry.num_bits() <
                                           leanest->geometry.num_bits())) {
      leanest = plan;
    }
  }
  return leanest;
}

absl::StatusOr<Brief> MakeBrief(const Question& question,
                                double miss_seconds_a_lookup) {
  const double ceiling = question.fpr.value_or(0.5);
  double aim = kHeadroom * ceiling;
  if (question.miss_seconds) {
    aim =
        std::min(aim, std::max(miss_seconds_a_lookup / *question.miss_seconds,
                               LowestMeasurableFpr(question.keys->capacity())));
  }
  if (question.max_bytes) {
    return Brief{aim, ceiling, 8 * std::min(*question.max_bytes, kMaxBits / 8)};
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Plan leanest, Leanest(question, aim));
  return Brief{aim, ceiling,
               std::clamp(kUnaskedFactor * leanest.geometry.num_bits(),
                          kTriflingBits, kMaxBits)};
}

// The least memory that meets the aim; failing that, the best F that fits.
std::optional<Plan> Fit(const Question& question, const Brief& brief,
                        const Layout& layout,
                        const std::optional<Strategy>& strategy) {
  absl::StatusOr<Plan> plan = MakePlan(
      layout, {.num_keys = question.num_keys, .num_bits = brief.max_bits},
      strategy);
  if (plan.ok() && plan->fpr < brief.aim) {
    plan = MakePlan(layout, {question.num_keys, brief.aim}, strategy);
  }
  if (plan.ok() && plan->fpr < brief.aim / 2) {
    // So empty a filter has an F too low to measure, and a needlessly large K.
    plan = MakePlan(layout,
                    {.fpr = brief.aim, .num_bits = plan->geometry.num_bits()},
                    strategy);
  }
  if (!plan.ok() || plan->fpr > brief.ceiling) return std::nullopt;
  return *plan;
}

std::string Shortfall(const Question& question, const Brief& brief,
                      const Plan& needed) {
  return absl::StrFormat(
      "needs %s, and %s", SizeOf(needed.geometry.num_bits()),
      question.max_bytes
          ? "--memory allows " + SizeOf(brief.max_bits)
          : "without --memory the limit is twice the leanest layout");
}

Rejection LayoutTooLarge(const Question& question, const Brief& brief,
                         const Layout& layout) {
  const absl::StatusOr<Plan> needed =
      MakePlan(layout, {question.num_keys, brief.ceiling});
  return {layout.name, "does not fit",
          needed.ok() ? Shortfall(question, brief, *needed)
                      : std::string(needed.status().message())};
}

// The layout would fit with an ideal hash, so the strategy is to blame.
Rejection FloorTooHigh(const Question& question, const Brief& brief,
                       const Candidate& candidate) {
  const Strategy& strategy = candidate.strategy;
  const std::string& scheme = SchemeName(strategy.scheme);
  const absl::StatusOr<Plan> best = MakePlan(
      *candidate.layout,
      {.num_keys = question.num_keys, .num_bits = brief.max_bits}, strategy);
  const bool pairs = candidate.pairs_in_block();
  return {
      pairs ? scheme + " in a block" : HashName(strategy) + " under " + scheme,
      "floor at the full N",
      absl::StrFormat(
          "%s leave F at %s in %s, with N = %s in %s",
          pairs ? "too few distinct patterns"
                : absl::StrCat("collisions of ", strategy.hash_bits, " bits"),
          FormatFpr(best.ok() ? best->fpr : 1), candidate.layout->name,
          FormatCount(question.num_keys), SizeOf(brief.max_bits))};
}

}  // namespace

double LowestMeasurableFpr(uint64_t sample_keys) {
  const auto keys = static_cast<double>(sample_keys);
  return std::max(
      kLowestComparedFpr,
      std::min(kKeysTimesFpr / keys, std::pow(kKeysTimesRootFpr / keys, 2)));
}

absl::Status CheckMeasurable(const Question& question) {
  const double fpr = question.fpr.value_or(0.1);
  if (fpr < kLowestComparedFpr) {
    return BadInput(
        "F = %g is too rare to measure, however many keys there are: compare "
        "at --fpr %g, then size the winner with `bloomlab plan --hash`",
        fpr, kLowestComparedFpr);
  }
  const auto needed = static_cast<uint64_t>(std::round(
      std::min(kKeysTimesFpr / fpr, kKeysTimesRootFpr / std::sqrt(fpr))));
  if (question.keys->capacity() >= needed) return absl::OkStatus();
  return BadInput(
      "%s has too few keys to measure F = %s: that takes %s distinct keys, and "
      "it has %s",
      question.keys->name(), FormatFpr(fpr), FormatCount(needed),
      FormatCount(question.keys->capacity()));
}

std::string HashName(const Strategy& strategy) {
  if (strategy.hash_bits == strategy.hash->bits) return strategy.hash->name;
  return absl::StrCat(strategy.hash->name, "/", strategy.hash_bits);
}

std::string Candidate::name() const {
  return absl::StrCat(layout->name, " ", HashName(strategy), " ",
                      SchemeName(strategy.scheme));
}

bool Candidate::pairs_in_block() const {
  return layout->blocked() && (strategy.scheme == Scheme::kDouble ||
                               strategy.scheme == Scheme::kEnhanced);
}

FilterOptions Candidate::options() const {
  const bool truncated = strategy.hash_bits < strategy.hash->bits;
  return {.num_bits = plan->geometry.num_bits(),
          .k = plan->geometry.k,
          .layout = layout->name,
          .hash = strategy.hash->name,
          .scheme = SchemeName(strategy.scheme),
          .hash_bits =
              truncated ? std::optional(strategy.hash_bits) : std::nullopt};
}

Geometry Candidate::ScaledTo(uint64_t num_keys) const {
  const int k = plan->geometry.k;
  const uint64_t step = layout->BitsStep(k);
  const uint64_t steps = plan->geometry.num_bits() / step;
  const double share =
      static_cast<double>(num_keys) / static_cast<double>(plan->num_keys);
  const auto scaled_steps =
      static_cast<uint64_t>(std::round(share * static_cast<double>(steps)));
  return *layout->MakeGeometry(std::max<uint64_t>(scaled_steps, 1) * step, k);
}

absl::StatusOr<std::vector<Candidate>> PlanCandidates(
    const Question& question) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Brief brief,
                            MakeBrief(question, kLikeliestMissSeconds));
  std::vector<Candidate> candidates;
  bool any_fits = false;
  for (const Layout* layout : question.layouts) {
    std::optional<Rejection> rejection;
    if (!Fit(question, brief, *layout, std::nullopt)) {
      rejection = LayoutTooLarge(question, brief, *layout);
    }
    any_fits |= !rejection;
    for (const Strategy& strategy : question.strategies) {
      candidates.push_back({layout, strategy, std::nullopt, rejection});
    }
  }
  if (!any_fits) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Plan leanest,
                              Leanest(question, brief.ceiling));
    return BadInput("no layout fits N = %s at F = %s: the leanest, %s, %s",
                    FormatCount(question.num_keys), FormatFpr(brief.ceiling),
                    leanest.layout->name, Shortfall(question, brief, leanest));
  }
  BLOOMLAB_RETURN_IF_ERROR(
      ParallelFor(candidates.size(), question.num_threads, [&](size_t i) {
        Candidate& candidate = candidates[i];
        if (candidate.rejection) return absl::OkStatus();
        candidate.plan =
            Fit(question, brief, *candidate.layout, candidate.strategy);
        if (!candidate.plan) {
          candidate.rejection = FloorTooHigh(question, brief, candidate);
        }
        return absl::OkStatus();
      }));
  return candidates;
}

std::vector<Candidate> OtherSizes(const Question& question,
                                  const Candidate& candidate) {
  std::vector<Candidate> others;
  for (const double seconds : kOtherMissSeconds) {
    const absl::StatusOr<Brief> brief = MakeBrief(question, seconds);
    if (!brief.ok()) continue;
    const std::optional<Plan> plan =
        Fit(question, *brief, *candidate.layout, candidate.strategy);
    if (plan && plan->geometry != candidate.plan->geometry) {
      others.push_back({candidate.layout, candidate.strategy, plan});
    }
  }
  return others;
}

}  // namespace bloomlab
