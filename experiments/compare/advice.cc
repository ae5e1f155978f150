#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/compare/output.h"
#include "bloomlab/experiments/run/plugins.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

std::string Nanoseconds(double ns) { return absl::StrFormat("%.2f", ns); }

std::string Heading(const Question& question) {
  std::string text = "N = " + FormatCount(question.num_keys);
  if (question.fpr) text += ", F at most " + FormatFpr(*question.fpr);
  if (question.max_bytes) {
    text += ", within " + FormatBytes(static_cast<double>(*question.max_bytes));
  }
  if (question.miss_seconds) {
    text +=
        ", " + FormatSeconds(*question.miss_seconds) + " per false positive";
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
        absl::StrCat(
            candidate.rank, comparison.IsTied(candidate) ? "=" : "",
            candidate.round < comparison.candidates[0].round ? "h" : ""),
        candidate.spec().type->name,
        candidate.hash_name(),
        SchemeName(candidate.spec().strategy.scheme),
        std::to_string(candidate.spec().parameter),
        SizeOf(candidate.spec().num_bits),
        FormatFpr(candidate.sizing.fpr),
        RatioToTheory(candidate.evidence.back()),
        Nanoseconds(lookup_ns),
        Nanoseconds(candidate.insert->ns_per_key)};
    if (question.miss_seconds) {
      row.push_back(Nanoseconds(CostNs(question, candidate, lookup_ns)));
    }
    table.AddRow(std::move(row));
  }
  const Speed& best = *comparison.candidates.front().lookup;
  const bool heats = comparison.candidates.front().round > 0;
  const bool noisy = best.ns_high > 1.3 * best.ns_low;
  return "\n" + table.ToText() +
         "'=' marks a tie, in which the smaller filter comes first.\n" +
         (heats ? "'h' lost an earlier heat, whose times are not comparable.\n"
                : "") +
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
      "  Measured: with the seed above, F is %s times the theory%s.\n"
      "  Measured: %s passes the quality tests %s.\n"
      "  Measured: batch lookups of absent keys on one core (%s), ",
      RatioToTheory(evidence), FormatCount(counts.trials()),
      FormatCount(evidence.cell.num_keys), FormatCount(counts.total_queries()),
      RatioToTheory(winner.seed_evidence.back()),
      winner.seed_evidence.size() > 1
          ? "; the default seed misses F on your keys"
          : "",
      winner.hash_name(), HardShapes(comparison, winner.spec().strategy),
      question.target->name);
  text += comparison.most_timed_keys >= question.num_keys
              ? "at the real size and fill.\n"
              : "in filters cut to " + FormatCount(comparison.most_timed_keys) +
                    " keys to fit this machine.\n";
  if (winner.sizing.num_keys > question.num_keys) {
    absl::StrAppendFormat(
        &text, "  The filter has room to spare: this F holds up to N = %s.\n",
        FormatCount(winner.sizing.num_keys));
  }
  if (evidence.cell.num_keys < question.num_keys) {
    absl::StrAppendFormat(&text,
                          "  Extrapolated: F at N = %s, by the exact model "
                          "with the floor of a %d-bit hash.\n",
                          FormatCount(question.num_keys),
                          winner.spec().strategy.hash_bits);
  }
  const double lowest = LowestMeasurableFpr(question.keys->capacity());
  if (question.miss_seconds && winner.sizing.fpr < 1.1 * lowest) {
    absl::StrAppendFormat(&text,
                          "  A lower F may cost less, but %s is the least that "
                          "these keys can confirm.\n",
                          FormatFpr(lowest));
  }
  return text;
}

// A type that is no Bloom filter is built from its keys, through FilterType.
std::string CppLines(const Sizing& sizing, uint64_t seed) {
  const auto& [type, num_bits, parameter, strategy] = sizing.spec;
  std::string options = absl::StrFormat(
      R"(.num_bits = %d, .k = %d, .layout = "%s", .hash = "%s", .scheme = "%s", .seed = %d)",
      num_bits, parameter, type->name, strategy.hash->name,
      SchemeName(strategy.scheme), seed);
  if (strategy.hash_bits < strategy.hash->bits) {
    absl::StrAppend(&options, ", .hash_bits = ", strategy.hash_bits);
  }
  std::string text = "  #include \"bloomlab/filters/filter.h\"\n";
  if (PluginFingerprints().contains(strategy.hash->name)) {
    absl::StrAppendFormat(
        &text,
        "  // First bloomlab::RegisterHash(bloomlab::MakeHash(\"%s\", ...)).\n",
        strategy.hash->name);
  }
  if (type->AsBloom()) {
    return text +
           "  absl::StatusOr<bloomlab::Filter> filter = "
           "bloomlab::Filter::Create(\n      {" +
           options + "});\n";
  }
  return text +
         absl::StrFormat(
             "  absl::StatusOr<bloomlab::Sizing> sizing = bloomlab::Resolve(\n"
             "      {.num_keys = %d, %s});\n"
             "  auto filter = sizing->spec.type->Build(sizing->spec, {.seed = "
             "%d}, keys);\n",
             sizing.num_keys, options, seed);
}

std::string ShellWord(const std::string& word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("-_./+:").contains(c);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

// None for a type that filter files do not hold.
std::string BuildCommand(const FilterSpec& spec, uint64_t num_keys,
                         uint64_t seed,
                         const std::vector<std::string>& key_arguments) {
  const auto& [type, num_bits, parameter, strategy] = spec;
  if (!type->AsBloom()) return "";
  std::string text = "  bloomlab filter build";
  for (const std::string& word : key_arguments) text += " " + ShellWord(word);
  absl::StrAppendFormat(
      &text,
      " --n %d --m %d --k %d --layout %s --hash %s --scheme %s --seed %d",
      num_keys, num_bits, parameter, type->name, strategy.hash->name,
      SchemeName(strategy.scheme), seed);
  if (strategy.hash_bits < strategy.hash->bits) {
    absl::StrAppend(&text, " --hash-bits ", strategy.hash_bits);
  }
  return text + " --out filter.bloom\n\n";
}

}  // namespace

std::string Advice(const Question& question, const Comparison& comparison,
                   const std::vector<std::string>& key_arguments) {
  const Candidate* const winner = comparison.winner();
  if (winner == nullptr) {
    return Heading(question) +
           "\nNo recommendation: every candidate was rejected.\n" +
           Rejections(comparison);
  }
  const FilterSpec& spec = winner->spec();
  const uint64_t seed = *winner->seed_evidence.back().cell.filter_seed;
  return absl::StrCat(
      Heading(question),
      absl::StrFormat(
          "\nRecommended: %s with %s under %s, %s = %d: %s, F = %s\n\n",
          spec.type->name, winner->hash_name(),
          SchemeName(spec.strategy.scheme), spec.type->parameter_name,
          spec.parameter, SizeOf(spec.num_bits), FormatFpr(winner->sizing.fpr)),
      CppLines(winner->sizing, seed), "\n",
      BuildCommand(spec, question.num_keys, seed, key_arguments),
      Grounds(question, comparison, *winner), Ranking(question, comparison),
      Rejections(comparison));
}

}  // namespace bloomlab
