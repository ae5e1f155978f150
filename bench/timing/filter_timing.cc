#include "bloomlab/bench/timing/filter_timing.h"

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <tuple>

#include "absl/strings/escaping.h"
#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/timing/filter_cases.h"
#include "bloomlab/bench/timing/read_floor.h"
#include "bloomlab/bench/timing/workload.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// So many rows are timed together at most: about a minute's work.
constexpr size_t kMaxGroupRows = 600;

// Entries with the same N and about the same size share their keys.
using WorkloadId = std::tuple<const KeySource*, uint64_t, uint64_t>;

WorkloadId WorkloadOf(const Entry& entry) {
  return {entry.keys, entry.num_keys, std::bit_ceil(entry.workload_bits)};
}

double FilterBytes(const Entry& entry) {
  return static_cast<double>(entry.num_bits) / 8;
}

double WorkloadBytes(const Entry& entry) {
  std::set<double> hit_rates = {1};
  for (const Task& task : entry.tasks) hit_rates.insert(task.hit_rate);
  return Workload::Bytes(*entry.keys, entry.num_keys, entry.workload_bits,
                         hit_rates.size());
}

// The first entries, as many as fit in half the memory, and at least one.
std::span<const Entry> FirstGroup(std::span<const Entry> entries) {
  const double budget_bytes = static_cast<double>(MemoryLimitBytes()) / 2;
  std::set<WorkloadId> workloads;
  double bytes = 0;
  size_t num_rows = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    bytes += FilterBytes(entries[i]);
    if (workloads.insert(WorkloadOf(entries[i])).second) {
      bytes += WorkloadBytes(entries[i]);
    }
    num_rows += entries[i].tasks.size();
    if (i > 0 && (bytes > budget_bytes || num_rows > kMaxGroupRows)) {
      return entries.first(i);
    }
  }
  return entries;
}

// The filter's size to two binary digits, between one that any cache holds and
// one that none does.
uint64_t ReadBits(const Timing& row) {
  const auto bits = std::clamp<uint64_t>(row.filter.num_bits, 1 << 17, 1 << 30);
  const uint64_t unit = std::bit_floor(bits) / 2;
  return (bits + unit / 2) / unit * unit;
}

std::string BenchmarkName(const Timing& row) {
  const Identity& filter = row.filter;
  return absl::CHexEscape(absl::StrFormat(
      "%s/%s/%s/%s/%s/%s/%s/%s/n:%d/m:%d/k:%d/hit_rate:%g/batch:%d/cores:%d/%s",
      row.case_name, filter.library, filter.layout, filter.hash, filter.scheme,
      NameOf(row.task.op), NameOf(row.task.api), row.keys, row.num_keys,
      filter.num_bits, filter.k, row.task.hit_rate, row.task.batch_keys,
      row.task.threads, filter.target));
}

// Filters that are in memory together, and their rows.
class Group {
 public:
  Group(const TimingOptions& options, Timer& timer)
      : options_(options), timer_(timer) {}

  absl::Status Add(const Entry& entry, size_t index) {
    BLOOMLAB_ASSIGN_OR_RETURN(auto contender, entry.make(entry.num_bits));
    Workload& workload =
        workloads_
            .try_emplace(WorkloadOf(entry), *entry.keys, options_.seed,
                         entry.num_keys, entry.workload_bits)
            .first->second;
    Member member = {std::move(contender), &workload, {}};
    for (const Task& task : entry.tasks) {
      member.rows.push_back({.case_name = entry.case_name,
                             .filter = member.contender->identity(),
                             .task = task,
                             .keys = entry.keys->name(),
                             .mean_key_bytes = workload.mean_key_bytes(),
                             .num_keys = entry.num_keys,
                             .speed = {},
                             .fpr = {},
                             .sized_by = entry.sized_by,
                             .entry = index});
    }
    members_.push_back(std::move(member));
    return absl::OkStatus();
  }

  // Inserts come first, because they leave their filters ready for the rest.
  absl::Status Run(std::vector<Timing>& rows) {
    BLOOMLAB_RETURN_IF_ERROR(TimeRows(/*inserts=*/true));
    for (Member& member : members_) BLOOMLAB_RETURN_IF_ERROR(AddFpr(member));
    BLOOMLAB_RETURN_IF_ERROR(TimeRows(/*inserts=*/false));
    for (const Member& member : members_) {
      rows.insert(rows.end(), member.rows.begin(), member.rows.end());
    }
    return absl::OkStatus();
  }

 private:
  struct Member {
    std::unique_ptr<Contender> contender;
    Workload* workload;
    std::vector<Timing> rows;
  };

  TimedCase CaseOf(Member& member, const Timing& row) const {
    Contender& contender = *member.contender;
    TimedCase timed = row.task.op == Op::kInsert
                          ? InsertCase(contender, *member.workload, row.task)
                      : row.task.op == Op::kLookup
                          ? LookupCase(contender, *member.workload, row.task)
                          : HashCase(contender, *member.workload, row.task);
    timed.name = BenchmarkName(row);
    timed.effort = options_.effort;
    if (row.task.op == Op::kInsert && row.num_keys > kLongInsertKeys) {
      timed.effort.repetitions = std::min(timed.effort.repetitions, 3);
    }
    return timed;
  }

  absl::Status TimeRows(bool inserts) {
    std::vector<TimedCase> cases;
    std::vector<Timing*> rows;
    for (Member& member : members_) {
      for (Timing& row : member.rows) {
        if ((row.task.op == Op::kInsert) != inserts) continue;
        cases.push_back(CaseOf(member, row));
        rows.push_back(&row);
      }
    }
    std::map<uint64_t, size_t> reads;  // Their cases, by size.
    for (const Timing* row : rows) {
      if (reads.try_emplace(ReadBits(*row), cases.size()).second) {
        BLOOMLAB_ASSIGN_OR_RETURN(cases.emplace_back(),
                                  RandomReads(ReadBits(*row), options_.effort));
      }
    }
    BLOOMLAB_ASSIGN_OR_RETURN(const auto speeds, timer_.Run(cases));
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i]->speed = speeds[i];
      rows[i]->read_ns = speeds[reads[ReadBits(*rows[i])]].ns_per_key;
    }
    return absl::OkStatus();
  }

  absl::Status AddFpr(Member& member) const {
    const bool filled = std::any_of(
        member.rows.begin(), member.rows.end(),
        [](const Timing& row) { return row.task.op == Op::kInsert; });
    if (!filled) {
      member.contender->Clear();  // Or untouched pages would all be one.
      member.contender->Insert(member.workload->members(), Api::kBatch);
    }
    BLOOMLAB_ASSIGN_OR_RETURN(
        const MeasuredFpr fpr,
        CheckFpr(*member.contender, *member.workload, options_.fpr_effort));
    for (Timing& row : member.rows) row.fpr = fpr;
    return absl::OkStatus();
  }

  const TimingOptions& options_;
  Timer& timer_;
  std::map<WorkloadId, Workload> workloads_;
  std::vector<Member> members_;
};

}  // namespace

const char* NameOf(Op op) {
  return op == Op::kInsert ? "insert" : op == Op::kLookup ? "lookup" : "hash";
}

const char* NameOf(Api api) { return api == Api::kBatch ? "batch" : "single"; }

absl::Status CheckEntry(const Entry& entry) {
  if (entry.num_keys >= entry.keys->capacity()) {
    return BadInput(
        "%s has %d distinct keys, too few for N = %d and absent ones too",
        entry.keys->name(), entry.keys->capacity(), entry.num_keys);
  }
  const double needed_bytes = FilterBytes(entry) + WorkloadBytes(entry);
  const auto limit_bytes = static_cast<double>(MemoryLimitBytes());
  if (needed_bytes > 0.9 * limit_bytes) {
    return BadInput(
        "a filter of %d bits and its %d keys take %.3g GB, and there is %.3g "
        "GB of memory",
        entry.num_bits, entry.num_keys, needed_bytes / 1e9, limit_bytes / 1e9);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Timing>> TimeEntries(
    const std::vector<Entry>& entries, const TimingOptions& options,
    Timer& timer) {
  for (const Entry& entry : entries) {
    BLOOMLAB_RETURN_IF_ERROR(CheckEntry(entry));
  }
  std::vector<Timing> rows;
  for (size_t next = 0; next < entries.size();) {
    Group group(options, timer);
    for (const Entry& entry : FirstGroup(std::span(entries).subspan(next))) {
      BLOOMLAB_RETURN_IF_ERROR(group.Add(entry, next++));
    }
    BLOOMLAB_RETURN_IF_ERROR(group.Run(rows));
    if (options.on_rows) BLOOMLAB_RETURN_IF_ERROR(options.on_rows(rows));
  }
  return rows;
}

}  // namespace bloomlab
