#include "bloomlab/experiments/sweep/results.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

using enum Column::Type;
constexpr bool kOptional = true;

// clang-format off
constexpr Column kColumns[] = {
    {"cell", kCount}, {"grid"}, {"layout"}, {"hash"}, {"scheme"},
    {"hash_bits", kCount}, {"stable", kFlag}, {"keys"},
    {"n", kCount}, {"m", kCount}, {"k", kCount}, {"bits_per_key", kReal},
    {"fpr_target", kReal, kOptional}, {"seed", kCount},
    {"trials", kCount}, {"queries", kCount},
    {"false_positives", kCount}, {"false_negatives", kCount},
    {"fpr", kReal}, {"fpr_low", kReal}, {"fpr_high", kReal},
    {"fpr_theory", kReal}, {"fpr_textbook", kReal, kOptional},
    {"fpr_from_fill", kReal, kOptional}, {"fill", kReal, kOptional},
    {"verdict"}, {"diagnosis"}, {"limit"}, {"target"},
    {"trial_false_positives"}, {"m_target", kCount, kOptional}};
// clang-format on

// Nine digits: more would differ between platforms, and mean nothing.
Value Real(std::optional<double> value) {
  return value ? Round(*value, 9) : Value();
}

Row SpecRow(const Cell& cell) {
  const auto& [hash, scheme, hash_bits] = cell.spec.strategy;
  return {{"layout", cell.spec.type->name},
          {"hash", hash->name},
          {"scheme", SchemeName(scheme)},
          {"hash_bits", hash_bits},
          {"n", cell.num_keys},
          {"m", cell.spec.num_bits},
          {"k", cell.spec.parameter}};
}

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

}  // namespace

std::span<const Column> ResultColumns() { return kColumns; }

Row ResultRow(const CellLabel& label, const Cell& cell,
              const Measurement& measurement) {
  constexpr const char* kLimitNames[] = {"", "budget", "keys"};
  const Counts& counts = measurement.counts;
  const uint64_t num_bits = cell.spec.num_bits;
  Row row = {{"cell", label.index},
             {"grid", label.grid},
             {"stable", cell.spec.strategy.hash->stable},
             {"keys", label.keys},
             {"bits_per_key", Real(label.asked.bits_per_key.value_or(
                                  static_cast<double>(num_bits) /
                                  static_cast<double>(cell.num_keys)))},
             {"fpr_target", Real(label.asked.fpr)},
             {"m_target", label.asked.num_bits},
             {"seed", cell.filter_seed.value_or(cell.seed)},
             {"trials", counts.trials()},
             {"queries", counts.total_queries()},
             {"false_positives", counts.total_false_positives()},
             {"false_negatives", counts.false_negatives},
             {"fpr", counts.fpr()},
             {"fpr_low", Real(measurement.interval.low)},
             {"fpr_high", Real(measurement.interval.high)},
             {"fpr_theory", Real(measurement.ideal.mean)},
             {"verdict", VerdictName(measurement.verdict)},
             {"diagnosis", measurement.diagnosis},
             {"limit", kLimitNames[static_cast<int>(measurement.limit)]},
             {"target", cell.target->name},
             {"trial_false_positives", Tally(counts)}};
  row.fields.reserve(std::size(kColumns));
  row.fields.append_range(SpecRow(cell).fields);
  if (counts.fill) {
    row.Set("fpr_textbook",
            Real(TextbookFpr(num_bits, cell.num_keys, cell.spec.parameter)));
    row.Set("fpr_from_fill", Real(counts.fill->fpr));
    row.Set("fill", Real(counts.fill->share));
  }
  return row;
}

bool IsRowOf(const Row& row, const Cell& cell) {
  return std::ranges::all_of(SpecRow(cell).fields,
                             [&](const Row::Field& field) {
                               return row[field.first] == field.second;
                             });
}

void SortByCell(Rows& results) {
  std::ranges::stable_sort(results, {},
                           [](const Row& row) { return row["cell"].count(); });
}

}  // namespace bloomlab
