// What a sweep found, for a terminal.

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

constexpr size_t kMaxRowsShown = 48;
constexpr size_t kMaxDeviationsShown = 12;

double Ratio(const Row& row) {
  return row["fpr"].number() / row["fpr_theory"].number();
}

// "xxh3", or "xxh3/32" if only 32 of its bits are kept.
std::string HashOf(const Row& row) {
  const std::string name = row["hash"].text();
  const absl::StatusOr<const Hash*> hash = FindHash(name);
  const bool truncated = hash.ok() && row["hash_bits"].number() < (*hash)->bits;
  return truncated ? name + "/" + row["hash_bits"].text() : name;
}

std::string KeysOf(const Row& row) {
  return std::filesystem::path(row["keys"].text()).filename();
}

std::string TableOf(const Rows& rows) {
  Table table({"layout", "hash", "scheme", "keys", "N", "M", "K", "F",
               "95% interval", "theory", "verdict"});
  for (const Row& row : rows) {
    const auto count = [&](const char* column) {
      return FormatCount(row[column].count());
    };
    const auto fpr = [&](const char* column) {
      return FormatFpr(row[column].number());
    };
    table.AddRow(
        {row["layout"].text(), HashOf(row), row["scheme"].text(), KeysOf(row),
         count("n"), count("m"), count("k"),
         row["fpr"].number() == 0 ? "< " + fpr("fpr_high") : fpr("fpr"),
         fpr("fpr_low") + " to " + fpr("fpr_high"), fpr("fpr_theory"),
         row["verdict"].text()});
  }
  return table.ToText();
}

// The largest for each hash, scheme and keys, so that one fault cannot fill the
// table.
Rows LargestDeviations(const Rows& rows) {
  std::vector<std::pair<double, const Row*>> by_size;
  for (const Row& row : rows) {
    if (row["diagnosis"].empty()) continue;
    const double ratio = Ratio(row);  // No `better` comes before 100x worse.
    by_size.emplace_back(ratio >= 1 ? -ratio : -1 / std::max(0.01, ratio),
                         &row);
  }
  std::ranges::sort(by_size);
  Rows largest;
  std::set<std::tuple<std::string, Value, Value>> kinds;
  for (const auto& [size, row] : by_size) {
    if (largest.size() < kMaxDeviationsShown &&
        kinds.emplace(HashOf(*row), (*row)["scheme"], (*row)["keys"]).second) {
      largest.push_back(*row);
    }
  }
  return largest;
}

std::string Causes(const Rows& deviations) {
  std::string text;
  for (const Row& row : deviations) {
    absl::StrAppendFormat(
        &text, "%s is at %.3g times its theory\n  %s\n", DescribeRow(row),
        Ratio(row),
        absl::StrReplaceAll(Printable(row["diagnosis"].text()),
                            {{"; ", "\n  "}}));
  }
  return text;
}

std::string Cells(size_t count) {
  return FormatCount(count) + (count == 1 ? " cell" : " cells");
}

std::string Totals(const Rows& rows) {
  const auto where = [&](const char* column, const Value& value) -> size_t {
    return std::ranges::count_if(
        rows, [&](const Row& row) { return row[column] == value; });
  };
  std::vector<std::string> verdicts;
  for (const char* verdict : {"matches", "worse", "better", "inconclusive"}) {
    if (const size_t count = where("verdict", verdict)) {
      verdicts.push_back(absl::StrCat(verdict, " ", FormatCount(count)));
    }
  }
  std::string text = absl::StrFormat(
      "%s on %s, against exact theory within %g%%: %s.\n", Cells(rows.size()),
      Printable(rows.front()["target"].text()), 100 * kTolerance,
      absl::StrJoin(verdicts, ", "));
  const auto note = [&](size_t count, const char* what) {
    if (count > 0) absl::StrAppend(&text, Cells(count), " ", what, "\n");
  };
  const size_t missing_keys = rows.size() - where("false_negatives", 0);
  if (missing_keys == 0) text += "No inserted key was missed.\n";
  note(missing_keys, "MISSED INSERTED KEYS.");
  note(where("limit", "budget"),
       "stopped at the budget, short of a verdict or of the precision; a "
       "larger --budget goes further.");
  note(
      where("limit", "keys"),
      "stopped short for lack of absent keys; a longer key file goes further.");
  note(where("stable", false),
       "used an unstable hash, whose counts may not repeat.");
  return text;
}

}  // namespace

std::string DescribeRow(const Row& row) {
  return Printable(
      absl::StrFormat("%s %s %s %s N=%d M=%d K=%d", row["layout"].text(),
                      HashOf(row), row["scheme"].text(), KeysOf(row),
                      row["n"].count(), row["m"].count(), row["k"].count()));
}

std::string SummarizeSweep(const Rows& results) {
  if (results.empty()) return "No cells.\n";
  const Rows deviations = LargestDeviations(results);
  std::string text;
  if (results.size() <= kMaxRowsShown) {
    text = TableOf(results) + "\n";
  } else if (!deviations.empty()) {
    text = "The largest deviations:\n" + TableOf(deviations) + "\n";
  }
  if (!deviations.empty()) text += Causes(deviations) + "\n";
  return text + Totals(results);
}

}  // namespace bloomlab
