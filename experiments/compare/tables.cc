#include "bloomlab/experiments/compare/tables.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "bloomlab/experiments/speed/timings_csv.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/text/csv.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Six digits.
std::string Number(double value) { return absl::StrCat(value); }

std::string Median(const std::optional<Speed>& speed) {
  return speed ? Number(speed->ns_per_key) : "";
}

std::string StatusOf(const Comparison& comparison, const Candidate& candidate) {
  if (candidate.rejection) return "rejected";
  if (&candidate == comparison.winner()) return "recommended";
  return candidate.rank > 0 ? "passed" : "screened";
}

CsvTable Candidates(const Question& question, const Comparison& comparison) {
  CsvTable table = {{"rank", "tied", "layout", "hash", "scheme", "hash_bits",
                     "n", "m", "k", "fpr_promised", "fpr_ratio", "verdict",
                     "screen_lookup_ns", "lookup_ns", "insert_ns", "status",
                     "cause"}};
  for (const Candidate& c : comparison.candidates) {
    const bool measured = !c.evidence.empty();
    table.rows.push_back(
        {c.rank > 0 ? std::to_string(c.rank) : "",
         comparison.IsTied(c) ? "true" : "false", c.layout->name,
         c.strategy.hash->name, SchemeName(c.strategy.scheme),
         std::to_string(c.strategy.hash_bits),
         std::to_string(question.num_keys),
         c.plan ? std::to_string(c.plan->geometry.num_bits()) : "",
         c.plan ? std::to_string(c.plan->geometry.k) : "",
         c.plan ? FormatExact(c.plan->fpr) : "",
         measured ? Number(c.evidence.back().ratio()) : "",
         measured ? VerdictName(c.evidence.back().result.verdict) : "",
         Median(c.screened_lookup), Median(c.lookup), Median(c.insert),
         StatusOf(comparison, c),
         c.rejection ? c.rejection->reason + ": " + c.rejection->evidence
                     : ""});
  }
  return table;
}

Rows Results(const Question& question, const Comparison& comparison) {
  Rows table;
  for (const Candidate& candidate : comparison.candidates) {
    for (const Evidence& evidence : candidate.evidence) {
      const CellLabel label = {.index = table.size(),
                               .grid = evidence.stage,
                               .keys = question.keys->name(),
                               .asked = {.fpr = question.fpr}};
      table.push_back(ResultRow(label, evidence.cell, evidence.result));
    }
  }
  return table;
}

CsvTable Qualities(const Comparison& comparison) {
  CsvTable table = {
      {"hash", "keys", "test", "value", "expected", "z", "verdict"}};
  for (const QualityReport& report : comparison.qualities) {
    for (const QualityTest& test : report.quality.tests) {
      table.rows.push_back({HashName(report.strategy), report.keys->name(),
                            std::string(test.name), Number(test.value),
                            Number(test.expected), Number(test.z),
                            test.failed() ? "fail" : "pass"});
    }
  }
  return table;
}

// A row for each cell of each hash's matrix on the question's keys.
CsvTable Matrices(const Question& question, const Comparison& comparison,
                  BitMatrix HashQuality::* which, CsvRow header) {
  CsvTable table = {std::move(header)};
  for (const QualityReport& report : comparison.qualities) {
    if (report.keys != question.keys) continue;
    const BitMatrix& matrix = report.quality.*which;
    for (size_t i = 0; i < matrix.size(); ++i) {
      for (size_t j = 0; j < matrix[i].size(); ++j) {
        table.rows.push_back({HashName(report.strategy), report.keys->name(),
                              std::to_string(i), std::to_string(j),
                              absl::StrFormat("%.4f", matrix[i][j])});
      }
    }
  }
  return table;
}

}  // namespace

absl::Status WriteCompareTables(const RunFolder& folder,
                                const Question& question,
                                const Comparison& comparison) {
  const std::pair<const char*, CsvTable> tables[] = {
      {"candidates.csv", Candidates(question, comparison)},
      {"quality.csv", Qualities(comparison)},
      {"avalanche.csv",
       Matrices(question, comparison, &HashQuality::avalanche,
                {"hash", "keys", "input_bit", "output_bit", "probability"})},
      {"independence.csv",
       Matrices(question, comparison, &HashQuality::correlation,
                {"hash", "keys", "bit_b", "bit_a", "correlation"})}};
  for (const auto& [file, table] : tables) {
    BLOOMLAB_RETURN_IF_ERROR(folder.Write(file, table.ToText()));
  }
  BLOOMLAB_RETURN_IF_ERROR(folder.Write(
      kResultsFile, ToCsv(Results(question, comparison), ResultColumns())));
  return WriteTimings(folder, comparison.timings, comparison.timer);
}

}  // namespace bloomlab
