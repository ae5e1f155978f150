#include "bloomlab/experiments/speed/timings_table.h"

#include <set>

#include "absl/strings/str_join.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/bench/timing/adapter_type.h"
#include "bloomlab/experiments/run/row_labels.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {

bool IsOversubscribed(const Task& task) {
  return task.threads > 1 && task.threads > NumCores();
}

Row TimingRow(const Timing& timing, const AskedSize& asked) {
  const auto& [subject, task, speed, fpr, key_bytes, read_ns, round] = timing;
  const FilterSpec& spec = subject.spec;
  const bool ours = LibraryOf(spec) == kOwnLibrary;
  const double bits_per_key = static_cast<double>(spec.num_bits) /
                              static_cast<double>(subject.num_keys);
  const char* deviation = fpr.fpr() > fpr.model ? "high" : "low";
  return {{"case", subject.case_name},
          {"library", LibraryOf(spec)},
          {"layout", spec.type->name},
          {"hash", spec.strategy.hash->name},
          {"scheme", ours ? SchemeName(spec.strategy.scheme) : "own"},
          {"op", NameOf(task.op)},
          {"api", NameOf(task.api)},
          {"keys", subject.keys->name()},
          {"n", subject.num_keys},
          {"m", spec.num_bits},
          {"k", spec.parameter},
          {"hit_rate", task.hit_rate},
          {"threads", task.threads},
          {"target", subject.target_name()},
          {"ns_per_key", Round(speed.ns_per_key, 5)},
          {"fpr", fpr.fpr()},
          {"ns_low", Round(speed.ns_low, 5)},
          {"ns_high", Round(speed.ns_high, 5)},
          {"ns_min", Round(speed.ns_min, 5)},
          {"repetitions", speed.repetitions},
          {"yardstick", Round(speed.yardstick, 5)},
          {"read_ns", Round(read_ns, 5)},
          {"batch", task.batch_keys},
          {"hash_bits", spec.strategy.hash_bits},
          {"bits_per_key", Round(asked.bits_per_key.value_or(bits_per_key), 5)},
          {"fpr_target", asked.fpr},
          {"key_bytes", Round(key_bytes, 5)},
          {"queries", fpr.queries},
          {"false_positives", fpr.false_positives},
          {"fpr_theory", Round(fpr.model, 5)},
          {"fpr_check", fpr.near_model ? "ok" : deviation},
          {"m_target", asked.num_bits},
          {"oversubscribed", IsOversubscribed(task)}};
}

absl::Status WriteTimings(RunFolder& folder, const Rows& rows,
                          const Timer& timer) {
  BLOOMLAB_RETURN_IF_ERROR(folder.Write("benchmark.json", timer.Json()));
  return folder.WriteTable(kTimingsFile, rows);
}

std::string SummarizeTimings(const Rows& rows) {
  const RowLabels labels(rows);
  Table table(labels.Header({"ns/key", "+-", "F", "theory"}));
  std::set<std::string> notes;
  for (const Row& row : rows) {
    const double ns = row["ns_per_key"].number();
    const double spread = row["ns_high"].number() - row["ns_low"].number();
    std::string time = absl::StrFormat("%.2f", ns);
    std::string fpr = FormatFpr(row["fpr"].number());
    if (row["oversubscribed"] == Value(true)) {
      time += "*";
      notes.insert(absl::StrFormat(
          "\n* oversubscribed: more threads than the %d usable cores, so the "
          "time does not show scaling.\n",
          NumCores()));
    }
    if (row["fpr_check"].text() != "ok") {
      fpr += "!";
      notes.insert(
          "\n! F is far from its theory; `bloomlab sweep` on the same "
          "axes says why.\n");
    }
    table.AddRow(
        labels.Cells(row, {time, absl::StrFormat("%.0f%%", 50 * spread / ns),
                           fpr, FormatFpr(row["fpr_theory"].number())}));
  }
  return labels.Shared() + "\n\n" + table.ToText() + absl::StrJoin(notes, "");
}

}  // namespace bloomlab
