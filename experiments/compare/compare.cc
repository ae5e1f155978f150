#include "bloomlab/experiments/compare/compare.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "bloomlab/experiments/compare/fpr.h"
#include "bloomlab/experiments/compare/speed.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Two runs of one filter differ by about this much.
constexpr double kTiedShare = 0.05;

template <class Condition>
Field Select(std::vector<Candidate>& candidates, Condition holds) {
  Field field;
  for (Candidate& candidate : candidates) {
    if (holds(candidate)) field.push_back(&candidate);
  }
  return field;
}

bool IsInTheRunning(const Candidate& candidate) { return !candidate.rejection; }

bool Reached(const Candidate& candidate, const std::string& stage) {
  return !candidate.evidence.empty() &&
         candidate.evidence.back().stage == stage;
}

// The best of each layout, since size changes their order; and the best of each
// hash, so that every sound one has its place in the answer. The fastest
// repetition counts here, as the one that other work disturbed least.
Field Finalists(const Question& question, std::vector<Candidate>& candidates) {
  Field field = Select(candidates, IsInTheRunning);
  const auto cost = [&](const Candidate* candidate) {
    return CostNs(question, *candidate, candidate->screened_lookup->ns_min);
  };
  std::stable_sort(field.begin(), field.end(),
                   [&](auto* a, auto* b) { return cost(a) < cost(b); });
  std::set<const Layout*> layouts;
  std::set<std::string> hashes;
  Field finalists;
  for (Candidate* candidate : field) {
    const bool new_layout = layouts.insert(candidate->layout).second;
    const bool new_hash = hashes.insert(HashName(candidate->strategy)).second;
    if (new_layout || new_hash) finalists.push_back(candidate);
  }
  return finalists;
}

// A finalist that fails gives its place to the next.
absl::Status MeasureFinalists(const Question& question,
                              std::vector<Candidate>& candidates) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Candidate* candidate : Finalists(question, candidates)) {
      if (Reached(*candidate, "final")) continue;
      BLOOMLAB_RETURN_IF_ERROR(MeasureFinalist(question, *candidate));
      changed = true;
    }
  }
  return absl::OkStatus();
}

absl::Status AddOtherSizes(const Question& question,
                           std::vector<Candidate>& candidates) {
  constexpr size_t kResizedFinalists = 4;
  Field best = Finalists(question, candidates);
  best.resize(std::min(best.size(), kResizedFinalists));
  std::vector<Candidate> others;
  for (const Candidate* finalist : best) {
    for (Candidate& other : OtherSizes(question, *finalist)) {
      BLOOMLAB_RETURN_IF_ERROR(MeasureFinalist(question, other));
      others.push_back(std::move(other));
    }
  }
  candidates.insert(candidates.end(), others.begin(), others.end());
  return absl::OkStatus();
}

absl::Status ConfirmTheBest(const Question& question, Comparison& comparison) {
  for (;;) {
    Rank(question, comparison.candidates);
    Candidate& best = comparison.candidates.front();
    if (best.rank == 0 || comparison.winner() != nullptr) {
      return absl::OkStatus();
    }
    BLOOMLAB_RETURN_IF_ERROR(Confirm(question, best));
  }
}

}  // namespace

std::vector<std::string> QualityReport::FailedTests(
    const Strategy& used) const {
  std::vector<std::string> failed;
  if (HashName(used) != HashName(strategy)) return failed;
  for (const QualityTest& test : quality.tests) {
    const bool has_one_seed = used.scheme == Scheme::kRemix;
    if (test.name == kSeedIndependence && has_one_seed) continue;
    if (test.failed()) failed.emplace_back(test.name);
  }
  return failed;
}

bool Comparison::IsTied(const Candidate& candidate) const {
  const auto shares_rank = [&](const Candidate& other) {
    return &other != &candidate && other.rank == candidate.rank;
  };
  return candidate.rank > 0 &&
         std::any_of(candidates.begin(), candidates.end(), shares_rank);
}

const Candidate* Comparison::winner() const {
  const Candidate& best = candidates.front();
  return IsInTheRunning(best) && Reached(best, "confirm") ? &best : nullptr;
}

double CostNs(const Question& question, const Candidate& candidate,
              double lookup_ns) {
  return lookup_ns +
         1e9 * question.miss_seconds.value_or(0) * candidate.plan->fpr;
}

void Rank(const Question& question, std::vector<Candidate>& candidates) {
  for (Candidate& candidate : candidates) candidate.rank = 0;
  const auto end = std::stable_partition(
      candidates.begin(), candidates.end(),
      [](const Candidate& c) { return IsInTheRunning(c) && c.lookup; });
  const auto cost = [&](const Candidate& c, double Speed::* which) {
    return CostNs(question, c, *c.lookup.*which);
  };
  std::stable_sort(candidates.begin(), end, [&](const auto& a, const auto& b) {
    return cost(a, &Speed::ns_per_key) < cost(b, &Speed::ns_per_key);
  });
  for (auto first = candidates.begin(); first != end;) {
    const Candidate& leader = *first;
    const auto last = std::find_if(first, end, [&](const Candidate& c) {
      return cost(c, &Speed::ns_low) > cost(leader, &Speed::ns_per_key) &&
             cost(c, &Speed::ns_per_key) >
                 (1 + kTiedShare) * cost(leader, &Speed::ns_per_key);
    });
    std::stable_sort(first, last, [](const auto& a, const auto& b) {
      return a.plan->geometry.num_bits() < b.plan->geometry.num_bits();
    });
    const int rank = static_cast<int>(first - candidates.begin()) + 1;
    for (; first != last; ++first) first->rank = rank;
  }
}

absl::StatusOr<Comparison> Compare(const Question& question,
                                   std::vector<Candidate> candidates) {
  Comparison comparison = {.candidates = std::move(candidates)};
  std::vector<Candidate>& all = comparison.candidates;
  BLOOMLAB_RETURN_IF_ERROR(MeasureQualities(question, comparison));

  const Field planned = Select(all, IsInTheRunning);
  BLOOMLAB_RETURN_IF_ERROR(ScreenFpr(question, comparison, planned));
  BLOOMLAB_RETURN_IF_ERROR(ScreenSpeed(question, comparison, planned));

  BLOOMLAB_RETURN_IF_ERROR(MeasureFinalists(question, all));
  if (question.miss_seconds) {
    BLOOMLAB_RETURN_IF_ERROR(AddOtherSizes(question, all));
  }
  const Field finalists = Select(all, [](const Candidate& candidate) {
    return IsInTheRunning(candidate) && Reached(candidate, "final");
  });
  BLOOMLAB_RETURN_IF_ERROR(TimeAtRealSize(question, comparison, finalists));
  BLOOMLAB_RETURN_IF_ERROR(ConfirmTheBest(question, comparison));
  return comparison;
}

}  // namespace bloomlab
