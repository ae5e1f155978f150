#include "bloomlab/experiments/sweep/results.h"

#include <algorithm>
#include <map>
#include <utility>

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
  const auto& [type, num_bits, k, strategy] = cell.spec;
  const auto& [hash, scheme, hash_bits] = strategy;
  const auto& fill = counts.fill;
  const double bits_per_key =
      static_cast<double>(num_bits) / static_cast<double>(cell.num_keys);
  // clang-format off
  return {
      {"cell", label.index}, {"grid", label.grid}, {"layout", type->name},
      {"hash", hash->name}, {"scheme", SchemeName(scheme)},
      {"hash_bits", hash_bits}, {"stable", hash->stable}, {"keys", label.keys},
      {"n", cell.num_keys}, {"m", num_bits}, {"k", k},
      {"bits_per_key", Real(label.asked.bits_per_key.value_or(bits_per_key))},
      {"fpr_target", Real(label.asked.fpr)},
      {"seed", cell.filter_seed.value_or(cell.seed)},
      {"trials", counts.trials()}, {"queries", counts.total_queries()},
      {"false_positives", counts.total_false_positives()},
      {"false_negatives", counts.false_negatives}, {"fpr", counts.fpr()},
      {"fpr_low", Real(measurement.interval.low)},
      {"fpr_high", Real(measurement.interval.high)},
      {"fpr_theory", Real(measurement.ideal.mean)},
      {"fpr_textbook", fill ? Real(TextbookFpr(num_bits, cell.num_keys, k)) : ""},
      {"fpr_from_fill", fill ? Real(fill->fpr) : ""},
      {"fill", fill ? Real(fill->share) : ""},
      {"verdict", VerdictName(measurement.verdict)},
      {"diagnosis", measurement.diagnosis},
      {"limit", kLimitNames[std::to_underlying(measurement.limit)]},
      {"target", cell.target->name}, {"trial_false_positives", Tally(counts)},
      {"m_target", label.asked.num_bits}};
  // clang-format on
}

bool IsRowOf(const Row& row, const Cell& cell) {
  const auto& [type, num_bits, k, strategy] = cell.spec;
  return row["layout"] == type->name && row["hash"] == strategy.hash->name &&
         row["scheme"] == SchemeName(strategy.scheme) &&
         row["hash_bits"] == strategy.hash_bits && row["n"] == cell.num_keys &&
         row["m"] == num_bits && row["k"] == k;
}

void SortByCell(Rows& results) {
  std::ranges::stable_sort(results, {},
                           [](const Row& row) { return row["cell"].count(); });
}

}  // namespace bloomlab
