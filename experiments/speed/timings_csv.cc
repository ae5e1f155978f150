#include "bloomlab/experiments/speed/timings_csv.h"

#include <string>
#include <utility>

#include "bloomlab/experiments/run/row_labels.h"
#include "bloomlab/experiments/text/csv.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

std::string Rounded(double value) { return absl::StrFormat("%.5g", value); }

const char* FprCheck(const MeasuredFpr& measured) {
  if (measured.near_model) return "ok";
  return measured.fpr() > measured.model ? "high" : "low";
}

std::vector<std::pair<const char*, std::string>> Fields(const Timing& row) {
  using std::to_string;
  const double bits_per_key = static_cast<double>(row.filter.num_bits) /
                              static_cast<double>(row.num_keys);
  return {{"case", row.case_name},
          {"library", row.filter.library},
          {"layout", row.filter.layout},
          {"hash", row.filter.hash},
          {"scheme", row.filter.scheme},
          {"op", NameOf(row.task.op)},
          {"api", NameOf(row.task.api)},
          {"keys", row.keys},
          {"n", to_string(row.num_keys)},
          {"m", to_string(row.filter.num_bits)},
          {"k", to_string(row.filter.k)},
          {"hit_rate", FormatExact(row.task.hit_rate)},
          {"threads", to_string(row.task.threads)},
          {"target", row.filter.target},
          {"ns_per_key", Rounded(row.speed.ns_per_key)},
          {"fpr", FormatExact(row.fpr.fpr())},
          {"ns_low", Rounded(row.speed.ns_low)},
          {"ns_high", Rounded(row.speed.ns_high)},
          {"ns_min", Rounded(row.speed.ns_min)},
          {"repetitions", to_string(row.speed.repetitions)},
          {"yardstick", Rounded(row.speed.yardstick)},
          {"read_ns", Rounded(row.read_ns)},
          {"batch", to_string(row.task.batch_keys)},
          {"hash_bits", to_string(row.filter.hash_bits)},
          {"bits_per_key",
           Rounded(row.sized_by.bits_per_key.value_or(bits_per_key))},
          {"fpr_target", row.sized_by.fpr ? Rounded(*row.sized_by.fpr) : ""},
          {"key_bytes", Rounded(row.mean_key_bytes)},
          {"queries", to_string(row.fpr.queries)},
          {"false_positives", to_string(row.fpr.false_positives)},
          {"fpr_theory", Rounded(row.fpr.model)},
          {"fpr_check", FprCheck(row.fpr)}};
}

CsvTable ToCsv(const std::vector<Timing>& rows) {
  CsvTable table;
  for (const auto& field : Fields({})) table.header.emplace_back(field.first);
  for (const Timing& row : rows) {
    CsvRow& line = table.rows.emplace_back();
    for (auto& field : Fields(row)) line.push_back(std::move(field.second));
  }
  return table;
}

}  // namespace

absl::Status WriteTimings(const RunFolder& folder,
                          const std::vector<Timing>& rows, const Timer& timer) {
  BLOOMLAB_RETURN_IF_ERROR(folder.Write("benchmark.json", timer.Json()));
  return folder.Write(kTimingsFile, ToCsv(rows).ToText());
}

std::string SummarizeTimings(const std::vector<Timing>& rows) {
  const Rows csv = *ParseCsv(ToCsv(rows).ToText(), {});
  const RowLabels labels(csv);
  Table table(labels.Header({"ns/key", "+-", "F", "theory"}));
  bool any_off_model = false;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Speed& speed = rows[i].speed;
    const MeasuredFpr& measured = rows[i].fpr;
    any_off_model |= !measured.near_model;
    table.AddRow(labels.Cells(
        csv[i], {absl::StrFormat("%.2f", speed.ns_per_key),
                 absl::StrFormat("%.0f%%", 50 * (speed.ns_high - speed.ns_low) /
                                               speed.ns_per_key),
                 FormatFpr(measured.fpr()) + (measured.near_model ? "" : "!"),
                 FormatFpr(measured.model)}));
  }
  return labels.Shared() + "\n\n" + table.ToText() +
         (any_off_model ? "\n! F is far from its theory; `bloomlab sweep` on "
                          "the same axes says why.\n"
                        : "");
}

}  // namespace bloomlab
