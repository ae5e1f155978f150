#include "bloomlab/experiments/sweep/summary.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

using Rows = std::vector<const CsvRow*>;

constexpr size_t kMaxRowsShown = 48;
constexpr size_t kMaxDeviationsShown = 12;

Rows Where(const Rows& rows, std::string_view column, std::string_view value) {
  Rows chosen;
  for (const CsvRow* row : rows) {
    if (ResultField(*row, column) == value) chosen.push_back(row);
  }
  return chosen;
}

double Ratio(const CsvRow& row) {
  return ResultNumber(row, "fpr") / ResultNumber(row, "fpr_theory");
}

std::string HashOf(const CsvRow& row) {
  const std::string& name = ResultField(row, "hash");
  const absl::StatusOr<const Hash*> hash = FindHash(name);
  if (hash.ok() && ResultNumber(row, "hash_bits") < (*hash)->bits) {
    return absl::StrCat(name, "/", ResultField(row, "hash_bits"));
  }
  return name;
}

std::string KeysOf(const CsvRow& row) {
  return std::filesystem::path(ResultField(row, "keys")).filename();
}

std::string TableOf(const Rows& rows) {
  Table table({"layout", "hash", "scheme", "keys", "N", "M", "K", "F",
               "95% interval", "theory", "verdict"});
  for (const CsvRow* row : rows) {
    const auto count = [&](const char* column) {
      return FormatCount(ParseCount(ResultField(*row, column)).value_or(0));
    };
    const auto fpr = [&](const char* column) {
      return FormatFpr(ResultNumber(*row, column));
    };
    const bool none = ResultNumber(*row, "fpr") == 0;
    table.AddRow({ResultField(*row, "layout"), HashOf(*row),
                  ResultField(*row, "scheme"), KeysOf(*row), count("n"),
                  count("m"), count("k"),
                  none ? "< " + fpr("fpr_high") : fpr("fpr"),
                  fpr("fpr_low") + " to " + fpr("fpr_high"), fpr("fpr_theory"),
                  ResultField(*row, "verdict")});
  }
  return table.ToText();
}

// The largest for each hash, scheme and keys, so that one fault cannot fill the
// table.
Rows LargestDeviations(Rows rows) {
  std::erase_if(rows, [](const CsvRow* row) {
    return ResultField(*row, "diagnosis").empty();
  });
  std::vector<std::pair<double, const CsvRow*>> by_size;
  for (const CsvRow* row : rows) {
    const double ratio = Ratio(*row);  // No `better` comes before 100x worse.
    by_size.emplace_back(ratio >= 1 ? -ratio : -1 / std::max(0.01, ratio), row);
  }
  std::sort(by_size.begin(), by_size.end());
  Rows largest;
  std::set<CsvRow> kinds;
  for (const auto& [size, row] : by_size) {
    if (largest.size() == kMaxDeviationsShown) break;
    if (kinds
            .insert({HashOf(*row), ResultField(*row, "scheme"),
                     ResultField(*row, "keys")})
            .second) {
      largest.push_back(row);
    }
  }
  return largest;
}

std::string Causes(const Rows& rows) {
  std::string text;
  for (const CsvRow* row : rows) {
    const std::string& diagnosis = ResultField(*row, "diagnosis");
    if (diagnosis.empty()) continue;
    absl::StrAppendFormat(
        &text, "%s is at %.3g times its theory\n  %s\n", DescribeRow(*row),
        Ratio(*row),
        absl::StrReplaceAll(Printable(diagnosis), {{"; ", "\n  "}}));
  }
  return text;
}

std::string Cells(size_t count) {
  return FormatCount(count) + (count == 1 ? " cell" : " cells");
}

std::string Totals(const Rows& rows) {
  std::vector<std::string> verdicts;
  for (const char* verdict : {"matches", "worse", "better", "inconclusive"}) {
    if (const size_t count = Where(rows, "verdict", verdict).size()) {
      verdicts.push_back(absl::StrCat(verdict, " ", FormatCount(count)));
    }
  }
  std::string text = absl::StrFormat(
      "%s on %s, against exact theory within %g%%: %s.\n", Cells(rows.size()),
      Printable(ResultField(*rows.front(), "target")), 100 * kTolerance,
      absl::StrJoin(verdicts, ", "));
  const auto note = [&](size_t count, const char* what) {
    if (count > 0) absl::StrAppend(&text, Cells(count), " ", what, "\n");
  };
  const size_t sound = Where(rows, "false_negatives", "0").size();
  if (sound == rows.size()) text += "No inserted key was missed.\n";
  note(rows.size() - sound, "MISSED INSERTED KEYS.");
  note(
      Where(rows, "limit", "budget").size(),
      "stopped at the budget, short of a verdict or of the precision; a larger "
      "--budget goes further.");
  note(
      Where(rows, "limit", "keys").size(),
      "stopped short for lack of absent keys; a longer key file goes further.");
  note(Where(rows, "stable", "false").size(),
       "used an unstable hash, whose counts may not repeat.");
  return text;
}

}  // namespace

std::string DescribeRow(const CsvRow& row) {
  return Printable(absl::StrCat(ResultField(row, "layout"), " ", HashOf(row),
                                " ", ResultField(row, "scheme"), " ",
                                KeysOf(row), " N=", ResultField(row, "n"),
                                " M=", ResultField(row, "m"),
                                " K=", ResultField(row, "k")));
}

std::string SummarizeSweep(const CsvTable& results) {
  if (results.rows.empty()) return "No cells.\n";
  Rows rows;
  for (const CsvRow& row : results.rows) rows.push_back(&row);
  const Rows deviations = LargestDeviations(rows);
  std::vector<std::string> parts;
  if (rows.size() <= kMaxRowsShown) {
    parts.push_back(TableOf(rows));
  } else if (!deviations.empty()) {
    parts.push_back("The largest deviations:\n" + TableOf(deviations));
  }
  if (!deviations.empty()) parts.push_back(Causes(deviations));
  parts.push_back(Totals(rows));
  return absl::StrJoin(parts, "\n");
}

}  // namespace bloomlab
