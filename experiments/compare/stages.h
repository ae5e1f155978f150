// From a sample of keys to the filter to ship. docs/choosing-a-hash.md gives
// the stages and the reasons for them.
//
//   BLOOMLAB_ASSIGN_OR_RETURN(auto candidates, SizeCandidates(question));
//   BLOOMLAB_ASSIGN_OR_RETURN(const Comparison comparison,
//                             Compare(question, std::move(candidates)));
//   if (const Candidate* winner = comparison.winner()) ...

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/timing.h"
#include "bloomlab/experiments/compare/candidates.h"
#include "bloomlab/experiments/compare/hash_quality.h"
#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

struct QualityReport {
  Strategy strategy;  // Stands for its hash and width, under every scheme.
  const KeySource* keys;
  HashQuality quality = {};

  // Those that matter to this strategy: none if it has another hash.
  std::vector<std::string> FailedTests(const Strategy& used) const;
};

struct Comparison {
  // The ranked ones first, best first.
  std::vector<Candidate> candidates;
  // On the question's keys and on each generator's.
  std::vector<QualityReport> qualities = {};
  Rows timings = {};
  Timer timer = Timer();
  // Finalists for more keys than this were cut down to be timed.
  uint64_t most_timed_keys = 0;

  // Confirmed on fresh seeds and on its own; null if no candidate was.
  const Candidate* winner() const;
  bool IsTied(const Candidate& candidate) const;
};

// The time of a lookup, plus F times the miss cost if there is one.
double CostNs(const Question& question, const Candidate& candidate,
              double lookup_ns);

// Puts the candidates that have a real-size time and no rejection first, by
// round and then by cost, and numbers them. Within a round, one ties with a
// faster one if it is within 5%, or beats that one's median a quarter of the
// time; the smaller filter then leads.
void Rank(const Question& question, std::vector<Candidate>& candidates);

absl::StatusOr<Comparison> Compare(const Question& question,
                                   std::vector<Candidate> candidates);

// The stages of fpr.cc. Each records what it finds, and rejects those that
// fail.

// Tests every hash on the question's keys and on each generator's. Then a quick
// look at F rejects gross faults, and retired, unstable and weak hashes.
absl::Status ScreenFpr(const Question& question, Comparison& comparison);
// A closer look, on as many keys as the sample allows.
absl::Status MeasureFinalist(const Question& question, Candidate& candidate);
// The same until there is a verdict, of which only `matches` passes. Then finds
// a seed that keeps this F on these keys.
absl::Status Confirm(const Question& question, Candidate& candidate);

}  // namespace bloomlab
