#include "bloomlab/experiments/timings_csv.h"

#include <string>
#include <utility>

#include "bloomlab/experiments/csv.h"
#include "bloomlab/experiments/numbers.h"

namespace bloomlab {
namespace {

std::string Rounded(double value) { return absl::StrFormat("%.5g", value); }

const char* FprCheck(const MeasuredFpr& measured) {
  if (measured.near_model) return "ok";
  return measured.fpr() > measured.model ? "high" : "low";
}

std::vector<std::pair<const char*, std::string>> Fields(const Timing& row) {
  using std::to_string;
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
          {"batch", to_string(row.task.batch_keys)},
          {"hash_bits", to_string(row.filter.hash_bits)},
          {"key_bytes", Rounded(row.mean_key_bytes)},
          {"queries", to_string(row.fpr.queries)},
          {"false_positives", to_string(row.fpr.false_positives)},
          {"fpr_theory", Rounded(row.fpr.model)},
          {"fpr_check", FprCheck(row.fpr)}};
}

}  // namespace

absl::Status WriteTimings(const RunFolder& folder,
                          const std::vector<Timing>& rows, const Timer& timer) {
  CsvTable table;
  for (const auto& field : Fields({})) table.header.emplace_back(field.first);
  for (const Timing& row : rows) {
    CsvRow& line = table.rows.emplace_back();
    for (auto& field : Fields(row)) line.push_back(std::move(field.second));
  }
  BLOOMLAB_RETURN_IF_ERROR(folder.Write("benchmark.json", timer.Json()));
  return folder.Write("timings.csv", table.ToText());
}

}  // namespace bloomlab
