#include "bloomlab/experiments/compare/advice.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/run/plugins.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

std::string MemoryOf(const Candidate& candidate) {
  return FormatBytes(static_cast<double>(candidate.plan->geometry.num_bits()) /
                     8);
}

std::string Nanoseconds(double ns) { return absl::StrFormat("%.2f", ns); }

std::string Heading(const Question& question) {
  std::string text = "N = " + FormatCount(question.num_keys);
  if (question.fpr) text += ", F at most " + FormatFpr(*question.fpr);
  if (question.max_bytes) {
    text += ", within " + FormatBytes(static_cast<double>(*question.max_bytes));
  }
  if (question.miss_seconds) {
    text += ", " + FormatSeconds(*question.miss_seconds) + " a false positive";
  }
  return absl::StrCat(text, "; keys from ", Printable(question.keys->name()),
                      "\n");
}

// Such as "1.01 (0.99-1.03)".
std::string RatioToTheory(const Evidence& evidence) {
  const Measurement& result = evidence.result;
  return absl::StrFormat("%.2f (%.2f-%.2f)", evidence.ratio(),
                         result.interval.low / result.ideal.mean,
                         result.interval.high / result.ideal.mean);
}

std::string Ranking(const Question& question, const Comparison& comparison) {
  std::vector<std::string> header = {
      "rank",   "layout",          "hash",      "scheme",   "K", "memory",
      "F at N", "measured/theory", "lookup ns", "insert ns"};
  if (question.miss_seconds) header.emplace_back("cost ns");
  Table table(header);
  std::set<std::string> shown;  // Of a candidate's sizes, only the best is.
  for (const Candidate& candidate : comparison.candidates) {
    if (candidate.rank == 0 || !shown.insert(candidate.name()).second) continue;
    const double lookup_ns = candidate.lookup->ns_per_key;
    std::vector<std::string> row = {
        absl::StrCat(candidate.rank, comparison.IsTied(candidate) ? "=" : ""),
        candidate.layout->name,
        HashName(candidate.strategy),
        SchemeName(candidate.strategy.scheme),
        std::to_string(candidate.plan->geometry.k),
        MemoryOf(candidate),
        FormatFpr(candidate.plan->fpr),
        RatioToTheory(candidate.evidence.back()),
        Nanoseconds(lookup_ns),
        Nanoseconds(candidate.insert->ns_per_key)};
    if (question.miss_seconds) {
      row.push_back(Nanoseconds(CostNs(question, candidate, lookup_ns)));
    }
    table.AddRow(std::move(row));
  }
  const Speed& best = *comparison.candidates.front().lookup;
  const bool noisy = best.ns_high > 1.3 * best.ns_low;
  return "\n" + table.ToText() +
         "'=' marks a tie, in which the smaller filter comes first.\n" +
         (noisy ? "The times varied by more than 30%; for a surer order, run "
                  "this on an idle machine.\n"
                : "");
}

// A line for each culprit and reason, with the evidence of its first candidate.
std::string Rejections(const Comparison& comparison) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> cases;
  for (const Candidate& candidate : comparison.candidates) {
    if (const auto& rejection = candidate.rejection) {
      cases[{rejection->culprit, rejection->reason}].push_back(
          rejection->evidence);
    }
  }
  if (cases.empty()) return "";
  std::string text =
      "\nRejected (how many candidates; candidates.csv has each):\n";
  for (const auto& [cause, evidence] : cases) {
    absl::StrAppendFormat(&text, "  %s (%d): %s: %s\n", cause.first,
                          evidence.size(), cause.second, evidence.front());
  }
  return text;
}

// The generators on whose keys the hash fails a test.
std::string HardShapes(const Comparison& comparison, const Strategy& strategy) {
  std::vector<std::string> shapes;
  for (const QualityReport& report : comparison.qualities) {
    if (!report.FailedTests(strategy).empty()) {
      shapes.push_back(report.keys->name());
    }
  }
  return shapes.empty()
             ? "on your keys and on every built-in shape"
             : "on your keys, but not on " + absl::StrJoin(shapes, ", ");
}

std::string Grounds(const Question& question, const Comparison& comparison,
                    const Candidate& winner) {
  const Evidence& evidence = winner.evidence.back();
  const Counts& counts = evidence.result.counts;
  std::string text = absl::StrFormat(
      "  Measured: F is %s times the theory, on %s fresh seeds with %s of your "
      "keys in the filter and %s queries.\n"
      "  Measured: %s passes the quality tests %s.\n"
      "  Measured: batch lookups of absent keys on one core (%s), ",
      RatioToTheory(evidence), FormatCount(counts.trials()),
      FormatCount(evidence.cell.num_keys), FormatCount(counts.total_queries()),
      HashName(winner.strategy), HardShapes(comparison, winner.strategy),
      question.target->name);
  text += comparison.most_timed_keys >= question.num_keys
              ? "at the real size and fill.\n"
              : "in filters cut to " + FormatCount(comparison.most_timed_keys) +
                    " keys to fit this machine.\n";
  if (winner.plan->num_keys > question.num_keys) {
    absl::StrAppendFormat(
        &text, "  The filter has room to spare: this F holds up to N = %s.\n",
        FormatCount(winner.plan->num_keys));
  }
  if (evidence.cell.num_keys < question.num_keys) {
    absl::StrAppendFormat(&text,
                          "  Extrapolated: F at N = %s, by the exact model "
                          "with the floor of a %d-bit hash.\n",
                          FormatCount(question.num_keys),
                          winner.strategy.hash_bits);
  }
  const double lowest = LowestMeasurableFpr(question.keys->capacity());
  if (question.miss_seconds && winner.plan->fpr < 1.1 * lowest) {
    absl::StrAppendFormat(&text,
                          "  A lower F may cost less, but %s is the least that "
                          "these keys can confirm.\n",
                          FormatFpr(lowest));
  }
  return text;
}

std::string CppLines(const FilterOptions& options) {
  std::string text = "  #include \"bloomlab/filters/filter.h\"\n";
  if (PluginFingerprints().contains(options.hash)) {
    absl::StrAppendFormat(
        &text,
        "  // First bloomlab::RegisterHash(bloomlab::MakeHash(\"%s\", ...)).\n",
        options.hash);
  }
  absl::StrAppendFormat(
      &text,
      "  absl::StatusOr<bloomlab::Filter> filter = bloomlab::Filter::Create(\n"
      "      {.num_bits = %d, .k = %d, .layout = \"%s\", .hash = \"%s\", "
      ".scheme = \"%s\"",
      *options.num_bits, *options.k, options.layout, options.hash,
      options.scheme);
  if (options.hash_bits) {
    absl::StrAppend(&text, ", .hash_bits = ", *options.hash_bits);
  }
  return text + "});\n";
}

std::string ShellWord(const std::string& word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("-_./+:").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) {
    return word;
  }
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

std::string BuildCommand(const FilterOptions& options, uint64_t num_keys,
                         const std::vector<std::string>& key_arguments) {
  std::string text = "  bloomlab filter build";
  for (const std::string& word : key_arguments) text += " " + ShellWord(word);
  absl::StrAppendFormat(
      &text, " --n %d --m %d --k %d --layout %s --hash %s --scheme %s",
      num_keys, *options.num_bits, *options.k, options.layout, options.hash,
      options.scheme);
  if (options.hash_bits) {
    absl::StrAppend(&text, " --hash-bits ", *options.hash_bits);
  }
  return text + " --out filter.bloom\n";
}

}  // namespace

std::string Advice(const Question& question, const Comparison& comparison,
                   const std::vector<std::string>& key_arguments) {
  const Candidate* const winner = comparison.winner();
  if (winner == nullptr) {
    return Heading(question) + Rejections(comparison) +
           "\nNo recommendation: every candidate was rejected.\n";
  }
  const FilterOptions options = winner->options();
  return absl::StrCat(
      Heading(question), Ranking(question, comparison), Rejections(comparison),
      absl::StrFormat(
          "\nRecommended: %s with %s under %s, K = %d: %s, F = %s\n",
          options.layout, HashName(winner->strategy), options.scheme,
          *options.k, MemoryOf(*winner), FormatFpr(winner->plan->fpr)),
      Grounds(question, comparison, *winner), "\n", CppLines(options), "\n",
      BuildCommand(options, question.num_keys, key_arguments));
}

}  // namespace bloomlab
