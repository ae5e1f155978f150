#include "bloomlab/experiments/sweep/results.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

// clang-format off
constexpr std::string_view kColumns[] = {
    "cell", "grid", "layout", "hash", "scheme", "hash_bits", "stable", "keys",
    "n", "m", "k", "bits_per_key", "fpr_target", "seed",
    "trials", "queries", "false_positives", "false_negatives",
    "fpr", "fpr_low", "fpr_high", "fpr_theory", "fpr_textbook", "fpr_from_fill",
    "fill", "verdict", "diagnosis", "limit", "target", "trial_false_positives"};
// clang-format on

// Nine digits: more would differ between platforms, and mean nothing.
std::string Real(double value) { return absl::StrFormat("%.9g", value); }

// "0*91 1*8 2": in rising order, with how many trials had each count.
std::string Tally(const Counts& counts) {
  std::map<uint64_t, uint64_t> trials_by_count;
  for (const uint64_t count : counts.false_positives) ++trials_by_count[count];
  std::string text;
  for (const auto& [count, trials] : trials_by_count) {
    absl::StrAppend(&text, text.empty() ? "" : " ", count);
    if (trials > 1) absl::StrAppend(&text, "*", trials);
  }
  return text;
}

std::string LimitName(Limit limit) {
  constexpr const char* kNames[] = {"", "budget", "keys"};
  return kNames[static_cast<int>(limit)];
}

}  // namespace

CsvRow ResultColumns() { return {std::begin(kColumns), std::end(kColumns)}; }

bool IsRowOf(const CsvRow& row, const Cell& cell) {
  return ResultField(row, "layout") == cell.layout->name &&
         ResultField(row, "hash") == cell.strategy.hash->name &&
         ResultField(row, "scheme") == SchemeName(cell.strategy.scheme) &&
         ResultField(row, "n") == absl::StrCat(cell.num_keys) &&
         ResultField(row, "m") == absl::StrCat(cell.geometry.num_bits()) &&
         ResultField(row, "k") == absl::StrCat(cell.geometry.k);
}

CsvRow ResultRow(const CellLabel& label, const Cell& cell,
                 const Measurement& measurement) {
  const Counts& counts = measurement.counts;
  const uint64_t num_bits = cell.geometry.num_bits();
  return {absl::StrCat(label.index),
          label.grid,
          cell.layout->name,
          cell.strategy.hash->name,
          SchemeName(cell.strategy.scheme),
          absl::StrCat(cell.strategy.hash_bits),
          cell.strategy.hash->stable ? "true" : "false",
          label.keys,
          absl::StrCat(cell.num_keys),
          absl::StrCat(num_bits),
          absl::StrCat(cell.geometry.k),
          Real(label.bits_per_key.value_or(static_cast<double>(num_bits) /
                                           static_cast<double>(cell.num_keys))),
          label.fpr ? Real(*label.fpr) : "",
          absl::StrCat(cell.seed),
          absl::StrCat(counts.trials()),
          absl::StrCat(counts.total_queries()),
          absl::StrCat(counts.total_false_positives()),
          absl::StrCat(measurement.false_negatives),
          FormatExact(counts.fpr()),
          Real(measurement.interval.low),
          Real(measurement.interval.high),
          Real(measurement.ideal.mean),
          Real(TextbookFpr(num_bits, cell.num_keys, cell.geometry.k)),
          Real(measurement.fpr_from_fill),
          Real(measurement.fill),
          VerdictName(measurement.verdict),
          measurement.diagnosis,
          LimitName(measurement.limit),
          cell.target->name,
          Tally(counts)};
}

const std::string& ResultField(const CsvRow& row, std::string_view column) {
  return row.at(std::find(std::begin(kColumns), std::end(kColumns), column) -
                std::begin(kColumns));
}

double ResultNumber(const CsvRow& row, std::string_view column) {
  double number = 0;
  return absl::SimpleAtod(ResultField(row, column), &number) ? number : NAN;
}

absl::StatusOr<CsvTable> ReadResults(const std::string& folder) {
  const std::string path = std::filesystem::path(folder) / kResultsFile;
  BLOOMLAB_ASSIGN_OR_RETURN(CsvTable results, ReadCsv(path));
  if (results.header != ResultColumns()) {
    return BadInput("%s does not have the columns of a sweep", path);
  }
  return results;
}

void SortByCell(CsvTable& results) {
  std::stable_sort(results.rows.begin(), results.rows.end(),
                   [](const CsvRow& a, const CsvRow& b) {
                     // Whole numbers sort by length, then as text.
                     return a[0].size() != b[0].size()
                                ? a[0].size() < b[0].size()
                                : a[0] < b[0];
                   });
}

}  // namespace bloomlab
