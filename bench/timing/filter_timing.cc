#include "bloomlab/bench/timing/filter_timing.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "absl/strings/escaping.h"
#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/timing/adapter_type.h"
#include "bloomlab/bench/timing/read_floor.h"
#include "bloomlab/bench/timing/timed_filter.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// The most rows that are timed together: about a minute's work.
constexpr size_t kMaxGroupRows = 600;

// Subjects with the same N and about the same size share their keys.
using WorkloadId = std::tuple<const KeySource*, uint64_t, uint64_t>;

WorkloadId WorkloadOf(const Subject& s) {
  return {s.keys, s.num_members, std::bit_ceil(s.workload_bits)};
}

// For the rows of one subject.
double BytesOf(std::span<const Timing> rows, bool with_workload) {
  const Subject& s = rows.front().subject;
  const double filter_bytes = static_cast<double>(s.spec.num_bits) / 8;
  if (!with_workload) return filter_bytes;
  std::set<double> hit_rates = {1};
  for (const Timing& row : rows) hit_rates.insert(row.task.hit_rate);
  return filter_bytes + Workload::Bytes(*s.keys, s.num_members, s.workload_bits,
                                        hit_rates.size());
}

// The rows of as many subjects as fit in half the memory, and of at least one.
std::span<Timing> FirstGroup(std::span<Timing> rows) {
  double free_bytes = static_cast<double>(MemoryLimitBytes()) / 2;
  std::set<WorkloadId> workloads;
  size_t size = 0;
  for (const std::span<Timing> own : rows | kBySubject) {
    free_bytes -=
        BytesOf(own, workloads.insert(WorkloadOf(own[0].subject)).second);
    if (size > 0 && (free_bytes < 0 || size + own.size() > kMaxGroupRows))
      break;
    size += own.size();
  }
  return rows.first(size);
}

// The filter's size to two binary digits, between one that any cache holds and
// one that none does.
uint64_t ReadBits(const Timing& row) {
  const auto bits =
      std::clamp<uint64_t>(row.subject.spec.num_bits, 1 << 17, 1 << 30);
  const uint64_t unit = std::bit_floor(bits) / 2;
  return (bits + unit / 2) / unit * unit;
}

std::string BenchmarkName(const Subject& subject, const Task& task) {
  const FilterSpec& spec = subject.spec;
  return absl::CHexEscape(absl::StrFormat(
      "%s/%s/%s/%s/%s/%s/%s/%s/n:%d/m:%d/k:%d/hit_rate:%g/batch:%d/cores:%d/%s",
      subject.case_name, LibraryOf(spec), spec.type->name,
      spec.strategy.hash->name, SchemeName(spec.strategy.scheme),
      NameOf(task.op), NameOf(task.api), subject.keys->name(), subject.num_keys,
      spec.num_bits, spec.parameter, task.hit_rate, task.batch_keys,
      task.threads, subject.target_name()));
}

using Job = std::pair<TimedFilter*, Timing*>;

absl::Status TimeTogether(const std::vector<Job>& jobs,
                          const TimingEffort& effort, Timer& timer) {
  std::vector<TimedCase> cases;
  for (const auto& [filter, row] : jobs) {
    TimedCase& timed = cases.emplace_back(filter->CaseOf(row->task));
    timed.name = BenchmarkName(row->subject, row->task);
    timed.effort = effort;
    if (row->task.op == Op::kInsert && filter->num_inserted() > kLongInsertKeys)
      timed.effort.repetitions = std::min(effort.repetitions, 3);
  }
  std::map<uint64_t, size_t> reads;  // Their cases, by size.
  for (const Timing* row : jobs | std::views::values) {
    if (!reads.try_emplace(ReadBits(*row), cases.size()).second) continue;
    BLOOMLAB_ASSIGN_OR_RETURN(cases.emplace_back(),
                              RandomReads(ReadBits(*row), effort));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const auto speeds, timer.Run(cases));
  for (const auto& [job, speed] : std::views::zip(jobs, speeds)) {
    job.second->speed = speed;
    job.second->read_ns = speeds[reads[ReadBits(*job.second)]].ns_per_key;
  }
  return absl::OkStatus();
}

absl::Status TimeGroup(std::span<Timing> rows, const TimingOptions& options,
                       Timer& timer) {
  std::map<WorkloadId, Workload> workloads;
  std::deque<TimedFilter> filters;
  std::vector<Job> inserts, others;
  for (const std::span<Timing> own : rows | kBySubject) {
    const Subject& s = own.front().subject;
    Workload& workload = workloads
                             .try_emplace(WorkloadOf(s), *s.keys, options.seed,
                                          s.num_members, s.workload_bits)
                             .first->second;
    TimedFilter& filter = filters.emplace_back(s, workload, options);
    BLOOMLAB_RETURN_IF_ERROR(filter.Allocate());
    for (Timing& row : own) {
      row.mean_key_bytes = workload.mean_key_bytes();
      (row.task.op == Op::kInsert ? inserts : others)
          .push_back({&filter, &row});
    }
  }
  // Inserts come first, because they leave their filters ready for the rest.
  BLOOMLAB_RETURN_IF_ERROR(TimeTogether(inserts, options.effort, timer));
  for (auto&& [filter, own] : std::views::zip(filters, rows | kBySubject)) {
    BLOOMLAB_ASSIGN_OR_RETURN(const CheckedFpr fpr, filter.CheckFpr());
    for (Timing& row : own) row.fpr = fpr;
  }
  return TimeTogether(others, options.effort, timer);
}

}  // namespace

const char* NameOf(Op op) {
  return op == Op::kInsert ? "insert" : op == Op::kLookup ? "lookup" : "hash";
}

const char* NameOf(Api api) { return api == Api::kBatch ? "batch" : "single"; }

std::string_view Subject::target_name() const {
  const Adapter* adapter = AdapterOf(spec);
  return adapter && !adapter->build.empty() ? adapter->build : target->name;
}

absl::Status CheckRows(std::span<const Timing> rows) {
  const auto limit_bytes = static_cast<double>(MemoryLimitBytes());
  for (const std::span<const Timing> own : rows | kBySubject) {
    const Subject& s = own.front().subject;
    if (s.num_members >= s.keys->capacity()) {
      return BadInput(
          "%s has %d distinct keys, too few for N = %d and absent ones too",
          s.keys->name(), s.keys->capacity(), s.num_keys);
    }
    if (const double bytes = BytesOf(own, true); bytes > 0.9 * limit_bytes) {
      return BadInput(
          "a filter of %d bits and its %d keys take %.3g GB, and there is %.3g "
          "GB of memory",
          s.spec.num_bits, s.num_keys, bytes / 1e9, limit_bytes / 1e9);
    }
  }
  return absl::OkStatus();
}

absl::Status TimeRows(std::span<Timing> rows, const TimingOptions& options,
                      Timer& timer) {
  BLOOMLAB_RETURN_IF_ERROR(CheckRows(rows));
  for (size_t done = 0; done < rows.size();) {
    const std::span<Timing> group = FirstGroup(rows.subspan(done));
    BLOOMLAB_RETURN_IF_ERROR(TimeGroup(group, options, timer));
    done += group.size();
    if (options.on_rows) {
      BLOOMLAB_RETURN_IF_ERROR(options.on_rows(rows.first(done)));
    }
  }
  return absl::OkStatus();
}

}  // namespace bloomlab
