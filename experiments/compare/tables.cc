#include <cstddef>
#include <optional>
#include <utility>

#include "bloomlab/experiments/compare/output.h"
#include "bloomlab/experiments/speed/timings_table.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

Value Median(const std::optional<Speed>& speed) {
  return speed ? Round(speed->ns_per_key, 6) : Value();
}

Row CandidateRow(const Question& question, const Comparison& comparison,
                 const Candidate& c) {
  const auto& [type, num_bits, parameter, strategy] = c.spec();
  const bool sized = num_bits > 0;
  const bool wins = &c == comparison.winner();
  const Evidence* last = c.evidence.empty() ? nullptr : &c.evidence.back();
  const char* status = c.rank > 0 ? "passed" : "screened";
  return {
      {"rank", c.rank > 0 ? c.rank : Value()},
      {"tied", comparison.IsTied(c)},
      {"layout", type->name},
      {"hash", strategy.hash->name},
      {"scheme", SchemeName(strategy.scheme)},
      {"hash_bits", strategy.hash_bits},
      {"n", question.num_keys},
      {"m", sized ? num_bits : Value()},
      {"k", sized ? parameter : Value()},
      {"fpr_promised", sized ? c.sizing.fpr : Value()},
      {"fpr_ratio", last ? Round(last->ratio(), 6) : Value()},
      {"verdict", last ? VerdictName(last->result.verdict) : ""},
      {"screen_lookup_ns", Median(c.screened_lookup)},
      {"lookup_ns", Median(c.lookup)},
      {"insert_ns", Median(c.insert)},
      {"status", c.rejection ? "rejected"
                 : wins      ? "recommended"
                             : status},
      {"cause",
       c.rejection ? c.rejection->reason + ": " + c.rejection->evidence : ""},
      {"round", c.lookup ? c.round + 1 : Value()},
      {"seed", wins ? c.seed_evidence.back().cell.filter_seed : Value()}};
}

// A row for each cell of a matrix, under these names.
void AddMatrix(const QualityReport& report, const BitMatrix& matrix,
               const char* row, const char* column, const char* value,
               Rows& rows) {
  for (size_t i = 0; i < matrix.size(); ++i) {
    for (size_t j = 0; j < matrix[i].size(); ++j) {
      rows.push_back({{"hash", HashName(report.strategy)},
                      {"keys", report.keys->name()},
                      {row, i},
                      {column, j},
                      {value, Round(matrix[i][j], 4)}});
    }
  }
}

}  // namespace

absl::Status WriteCompareTables(RunFolder& folder, const Question& question,
                                const Comparison& comparison) {
  Rows candidates, results, qualities, avalanche, independence;
  for (const Candidate& c : comparison.candidates) {
    candidates.push_back(CandidateRow(question, comparison, c));
    for (const auto* list : {&c.evidence, &c.seed_evidence}) {
      for (const auto& [stage, cell, result] : *list) {
        results.push_back(ResultRow({results.size(),
                                     stage,
                                     question.keys->name(),
                                     {.fpr = question.fpr}},
                                    cell, result));
      }
    }
  }
  for (const QualityReport& report : comparison.qualities) {
    for (const QualityTest& test : report.quality.tests) {
      qualities.push_back({{"hash", HashName(report.strategy)},
                           {"keys", report.keys->name()},
                           {"test", test.name},
                           {"value", Round(test.value, 6)},
                           {"expected", Round(test.expected, 6)},
                           {"z", Round(test.z, 6)},
                           {"verdict", test.failed() ? "fail" : "pass"}});
    }
    if (report.keys != question.keys) continue;
    AddMatrix(report, report.quality.avalanche, "input_bit", "output_bit",
              "probability", avalanche);
    AddMatrix(report, report.quality.correlation, "bit_b", "bit_a",
              "correlation", independence);
  }
  BLOOMLAB_RETURN_IF_ERROR(
      folder.WriteTable(kResultsFile, results, ResultColumns()));
  for (const auto& [file, rows] : {std::pair("candidates.csv", &candidates),
                                   {"quality.csv", &qualities},
                                   {"avalanche.csv", &avalanche},
                                   {"independence.csv", &independence}}) {
    if (rows->empty()) continue;
    BLOOMLAB_RETURN_IF_ERROR(folder.WriteTable(file, *rows));
  }
  if (comparison.timings.empty()) return absl::OkStatus();
  return WriteTimings(folder, comparison.timings, comparison.timer);
}

}  // namespace bloomlab
