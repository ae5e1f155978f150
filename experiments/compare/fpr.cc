#include "bloomlab/experiments/compare/fpr.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "bloomlab/bench/keys/files/file_keys.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/progress.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr uint64_t kShapeKeys = 65'536;

constexpr uint64_t kScreenMembers = 25'000;
constexpr uint64_t kMostMembers = 1'000'000;
constexpr uint64_t kFewestMembers = 128;

// Budgets, in keys inserted and asked for.
constexpr uint64_t kScreenBudget = 500'000;
constexpr uint64_t kFinalBudget = 40'000'000;
constexpr double kConfirmBudgetTimesFpr = 10'000;

// With this many false positives, an ideal hash all but always `matches`.
constexpr double kWantedFalsePositives = 4000;
// Verdicts are corrected as for a run of this size, whatever the axes.
constexpr uint64_t kCellsOfARun = 1000;

// At least half of the sample is left to ask for.
uint64_t Members(const Question& question, const Candidate& candidate,
                 uint64_t most) {
  return std::min(
      {candidate.plan->num_keys, question.keys->capacity() / 2, most});
}

Cell CellOf(const Question& question, const Candidate& candidate,
            uint64_t num_members, uint64_t stage) {
  const Geometry geometry = candidate.ScaledTo(num_members);
  return {.spec = {candidate.layout, geometry.num_bits(), geometry.k,
                   candidate.strategy},
          .num_keys = num_members,
          .keys = question.keys,
          .seed = DeriveSeed(question.seed, stage),
          .target = question.target};
}

// The largest cell in which the sample does not keep us from seeing enough
// false positives. With fewer members, a short sample may be used in more
// trials.
Cell LargestTellingCell(const Question& question, const Candidate& candidate,
                        uint64_t stage, uint64_t budget) {
  for (uint64_t members = Members(question, candidate, kMostMembers);;
       members /= 2) {
    const Cell cell = CellOf(question, candidate, members, stage);
    const FprModel ideal = cell.spec.type->Model(cell.spec, members);
    const Schedule schedule = MakeSchedule(cell, ideal, {.budget = budget});
    const double queries = static_cast<double>(schedule.max_trials) *
                           static_cast<double>(schedule.queries);
    if (queries * ideal.mean >= kWantedFalsePositives ||
        schedule.limit != Limit::kKeys || members / 2 < kFewestMembers) {
      return cell;
    }
  }
}

std::string Describe(const Candidate& candidate, const Evidence& evidence) {
  const Measurement& result = evidence.result;
  std::string text = absl::StrFormat(
      "%s against %s in %s under %s", FormatFpr(result.counts.fpr()),
      FormatFpr(result.ideal.mean), candidate.layout->name,
      SchemeName(candidate.strategy.scheme));
  if (!result.diagnosis.empty()) text += "; " + result.diagnosis;
  return text;
}

absl::Status Measure(const std::string& stage, const Cell& cell,
                     const MeasureOptions& options, Candidate& candidate) {
  BLOOMLAB_ASSIGN_OR_RETURN(Measurement result, MeasureCell(cell, options));
  // Too good an F is a fault too: it holds only while the keys line up.
  const bool deviates = !result.diagnosis.empty();
  candidate.evidence.push_back({stage, cell, std::move(result)});
  if (deviates) {
    candidate.rejection = {HashName(candidate.strategy), "F is off its theory",
                           Describe(candidate, candidate.evidence.back())};
  }
  return absl::OkStatus();
}

absl::Status MeasureClosely(const Question& question, const std::string& stage,
                            uint64_t stage_number, uint64_t budget,
                            Candidate& candidate) {
  Progress progress(stage + " " + candidate.name(), 1);
  return Measure(
      stage, LargestTellingCell(question, candidate, stage_number, budget),
      {.effort = {.budget = budget},
       .num_cells = kCellsOfARun,
       .num_threads = question.num_threads,
       .on_progress = [&](double share) { progress.Advance(share); }},
      candidate);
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
  const Strategy& strategy = candidate.strategy;
  std::optional<Rejection> weak = WeakHash(question, comparison, strategy);
  if (!strategy.hash->stable) {
    candidate.rejection = {
        HashName(strategy), "unstable",
        "its values may differ between processes or platforms"};
  } else if (weak && (!candidate.rejection || candidate.pairs_in_block())) {
    candidate.rejection = std::move(weak);
  } else if (candidate.rejection && candidate.pairs_in_block()) {
    candidate.rejection->culprit = SchemeName(strategy.scheme) + " in a block";
  }
}

}  // namespace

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
    const uint64_t most =
        source == question.keys ? kDefaultSampleKeys : kShapeKeys;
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

absl::Status ScreenFpr(const Question& question, const Comparison& comparison,
                       const Field& field) {
  Progress progress("screen F", static_cast<double>(field.size()));
  const MeasureOptions options = {
      .effort = {.precision = 0.1, .budget = kScreenBudget},
      .num_cells = kCellsOfARun};
  return ParallelFor(field.size(), question.num_threads, [&](size_t i) {
    Candidate& candidate = *field[i];
    const uint64_t members = Members(question, candidate, kScreenMembers);
    BLOOMLAB_RETURN_IF_ERROR(Measure(
        "screen", CellOf(question, candidate, members, 0), options, candidate));
    JudgeHash(question, comparison, candidate);
    progress.Advance();
    return absl::OkStatus();
  });
}

absl::Status MeasureFinalist(const Question& question, Candidate& candidate) {
  return MeasureClosely(question, "final", 1, kFinalBudget, candidate);
}

absl::Status Confirm(const Question& question, Candidate& candidate) {
  const auto budget = std::max(
      kDefaultBudget,
      static_cast<uint64_t>(kConfirmBudgetTimesFpr /
                            std::max(candidate.plan->fpr, kLowestComparedFpr)));
  BLOOMLAB_RETURN_IF_ERROR(
      MeasureClosely(question, "confirm", 2, budget, candidate));
  const Evidence& evidence = candidate.evidence.back();
  if (!candidate.rejection && evidence.result.verdict != Verdict::kMatches) {
    candidate.rejection = {
        candidate.name(), "could not be confirmed",
        Describe(candidate, evidence) + " is inconclusive; give more keys"};
  }
  return absl::OkStatus();
}

}  // namespace bloomlab
