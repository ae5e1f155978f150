// How `compare` judges candidates by their F and their hash.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/compare/stages.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/progress.h"
#include "bloomlab/filters/filter_options.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// The quality tests take this many keys of the sample, and of each generator.
constexpr uint64_t kSampleKeys = 2'000'000;
constexpr uint64_t kShapeKeys = 65'536;

constexpr uint64_t kScreenMembers = 25'000;
constexpr uint64_t kMostMembers = 1'000'000;

// Budgets, in keys inserted and asked for.
constexpr uint64_t kScreenBudget = 500'000;
constexpr uint64_t kFinalBudget = 40'000'000;
constexpr double kConfirmBudgetTimesFpr = 10'000;

// Verdicts are corrected as for a run of this size, whatever the axes.
constexpr uint64_t kCellsPerRun = 1000;
constexpr uint64_t kSeedsToTry = 4;

// At least half of the sample is left to ask for.
Cell CellOf(const Question& question, const Candidate& candidate,
            uint64_t max_members, uint64_t stage) {
  const Sizing sizing =
      candidate.ScaledTo(std::min(max_members, question.keys->capacity() / 2));
  return {sizing.spec, sizing.num_keys, question.keys,
          DeriveSeed(question.seed, stage), question.target};
}

// A short sample serves many trials. With an eighth of it as members, most of
// their work goes into queries.
Cell LargeCell(const Question& question, const Candidate& candidate,
               uint64_t stage) {
  const uint64_t size = question.keys->capacity();
  const bool is_short = static_cast<double>(size) * candidate.sizing.fpr < 250;
  return CellOf(question, candidate,
                std::min(kMostMembers, is_short ? size / 8 : size), stage);
}

std::string Describe(const Evidence& evidence) {
  const auto& [stage, cell, result] = evidence;
  return absl::StrFormat(
      "%s against %s in %s under %s%s%s", FormatFpr(result.counts.fpr()),
      FormatFpr(result.ideal.mean), cell.spec.type->name,
      SchemeName(cell.spec.strategy.scheme),
      result.diagnosis.empty() ? "" : "; ", result.diagnosis);
}

absl::Status Measure(const std::string& stage, const Cell& cell,
                     const MeasureOptions& options, Candidate& candidate) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Measurement result,
                            MeasureCell(cell, options));
  candidate.evidence.push_back({stage, cell, result});
  // Too good an F is a fault too: it holds only while the keys line up.
  if (result.verdict == Verdict::kWorse || result.verdict == Verdict::kBetter ||
      IsErratic(result.counts, result.ideal)) {
    candidate.rejection = {candidate.hash_name(), "F is off its theory",
                           Describe(candidate.evidence.back())};
  }
  return absl::OkStatus();
}

absl::Status MeasureClosely(const Question& question, const std::string& stage,
                            uint64_t stage_number, const Effort& effort,
                            Candidate& candidate) {
  Progress progress(stage + " " + candidate.name(), 1);
  return Measure(stage, LargeCell(question, candidate, stage_number),
                 {effort, kCellsPerRun, question.num_threads,
                  [&](double share) { progress.Advance(share); }},
                 candidate);
}

// Fresh seeds say nothing of the one that is shipped: if the keys were sharded
// by the same hash and seed, they fill only a part of the filter.
absl::Status FindSeed(const Question& question, Candidate& candidate) {
  Cell cell = LargeCell(question, candidate, 3);
  // With one seed, trials are independent only as far as their members differ.
  const uint64_t size = question.keys->capacity();
  const bool is_short = size <= kSampleKeys && cell.num_keys <= size / 8;
  const Effort effort = {.trials = is_short ? 4 : 1, .precision = 0.05};
  for (uint64_t i = 0; i < kSeedsToTry; ++i) {
    cell.filter_seed = i == 0 ? DefaultSeed(cell.spec) : kDefaultSeed + i;
    BLOOMLAB_ASSIGN_OR_RETURN(
        const Measurement result,
        MeasureCell(cell, {effort, 1, question.num_threads}));
    candidate.seed_evidence.push_back({"seed", cell, result});
    if (result.verdict != Verdict::kWorse) return absl::OkStatus();
  }
  candidate.rejection = {candidate.name(), "no seed keeps F",
                         Describe(candidate.seed_evidence.back())};
  return absl::OkStatus();
}

// A hash that mixes badly may suit the sample by luck, which says nothing of
// more keys or of a larger filter.
std::optional<Rejection> WeakHash(const Question& question,
                                  const Comparison& comparison,
                                  const Strategy& strategy) {
  for (const QualityReport& report : comparison.qualities) {
    const std::vector<std::string> failed = report.FailedTests(strategy);
    if (report.keys != question.keys || failed.empty()) continue;
    return Rejection{HashName(strategy), "weak on these keys",
                     "fails " + absl::StrJoin(failed, ", ") +
                         ", so its F on a sample does not carry over"};
  }
  return std::nullopt;
}

void JudgeHash(const Question& question, const Comparison& comparison,
               Candidate& candidate) {
  const Strategy& strategy = candidate.spec().strategy;
  std::optional<Rejection> weak = WeakHash(question, comparison, strategy);
  if (!strategy.hash->former_name.empty()) {
    candidate.rejection = {
        HashName(strategy), "retired",
        "it only serves stored filters; use " + strategy.hash->former_name};
  } else if (!strategy.hash->stable) {
    candidate.rejection = {
        HashName(strategy), "unstable",
        "its values may differ between processes or platforms"};
  } else if (weak && (!candidate.rejection || candidate.pairs_in_block())) {
    candidate.rejection = std::move(weak);
  } else if (candidate.rejection && candidate.pairs_in_block()) {
    candidate.rejection->culprit = SchemeName(strategy.scheme) + " in a block";
  }
}

absl::Status MeasureQualities(const Question& question,
                              Comparison& comparison) {
  std::vector<const KeySource*> sources = {question.keys};
  for (const KeyGenerator& shape : KeyGenerators()) {
    if (&shape != question.keys) sources.push_back(&shape);
  }
  std::vector<Strategy> hashes;
  std::set<std::string> names;
  for (const Strategy& strategy : question.strategies) {
    if (names.insert(HashName(strategy)).second) hashes.push_back(strategy);
  }
  Progress progress("hash quality",
                    static_cast<double>(sources.size() * hashes.size()));
  std::vector<QualityReport>& reports = comparison.qualities;
  for (const KeySource* source : sources) {
    KeyBuffer buffer;
    const uint64_t most = source == question.keys ? kSampleKeys : kShapeKeys;
    const KeyBatch keys = source->Get(
        question.seed, 0, std::min(source->capacity(), most), buffer);
    const size_t first = reports.size();
    for (const Strategy& hash : hashes) reports.push_back({hash, source});
    BLOOMLAB_RETURN_IF_ERROR(
        ParallelFor(hashes.size(), question.num_threads, [&](size_t i) {
          reports[first + i].quality =
              MeasureQuality(hashes[i], keys, question.seed, *question.target);
          progress.Advance();
          return absl::OkStatus();
        }));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ScreenFpr(const Question& question, Comparison& comparison) {
  BLOOMLAB_RETURN_IF_ERROR(MeasureQualities(question, comparison));
  std::vector<Candidate>& all = comparison.candidates;
  Progress progress("screen F", static_cast<double>(all.size()));
  return ParallelFor(all.size(), question.num_threads, [&](size_t i) {
    progress.Advance();
    if (all[i].rejection) return absl::OkStatus();
    BLOOMLAB_RETURN_IF_ERROR(Measure(
        "screen", CellOf(question, all[i], kScreenMembers, 0),
        {{.precision = 0.1, .budget = kScreenBudget}, kCellsPerRun}, all[i]));
    JudgeHash(question, comparison, all[i]);
    return absl::OkStatus();
  });
}

absl::Status MeasureFinalist(const Question& question, Candidate& candidate) {
  return MeasureClosely(question, "final", 1, {.budget = kFinalBudget},
                        candidate);
}

// A sound hash surely `matches` only after some 10,000 false positives, which a
// short sample gives only if it is reused without limit. Under fresh seeds it
// may be; a hash that ignores its seed is then held to its F on this sample.
absl::Status Confirm(const Question& question, Candidate& candidate) {
  const double fpr = std::max(candidate.sizing.fpr, kLowestComparedFpr / 2);
  const auto budget = static_cast<uint64_t>(kConfirmBudgetTimesFpr / fpr);
  BLOOMLAB_RETURN_IF_ERROR(MeasureClosely(
      question, "confirm", 2,
      {.budget = std::max(kDefaultBudget, budget), .reuses_keys = true},
      candidate));
  if (candidate.rejection) return absl::OkStatus();
  const Evidence& evidence = candidate.evidence.back();
  if (evidence.result.verdict == Verdict::kMatches)
    return FindSeed(question, candidate);
  candidate.rejection = {
      candidate.name(), "could not be confirmed",
      Describe(evidence) + " is inconclusive; give more keys"};
  return absl::OkStatus();
}

}  // namespace bloomlab
