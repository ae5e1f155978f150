#include "bloomlab/experiments/compare/speed.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/timing/stand_ins.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr uint64_t kScreenMembers = 25'000;
// The rest of a filter's bits are prefilled.
constexpr uint64_t kMostMembers = 1'000'000;

// So far beyond every cache, time no longer depends on size.
constexpr uint64_t kMostTimedBytes = uint64_t{4} << 30;
// All candidates share the queries of a filter of at most this size: a million,
// which touch 64 MiB of cache lines in a larger one.
constexpr uint64_t kMostWorkloadBits = uint64_t{1} << 27;
// Filters that are compared must be in memory together, to be timed in turns.
// Large ones run in heats, whose fastest go on to the next.
constexpr uint64_t kLargeFilterBits = uint64_t{1} << 27;
constexpr size_t kLargeFiltersAHeat = 5;
constexpr size_t kAdvancing = 2;

// The candidate's filter, cut down if it is for more than `most_keys`. The
// sample gives some of its keys.
Entry EntryOf(const Question& question, const Candidate& candidate,
              const KeySource& keys, uint64_t most_keys) {
  const uint64_t num_keys = std::min(candidate.plan->num_keys, most_keys);
  FilterOptions options = candidate.options();
  options.target = question.target->name;
  const uint64_t num_members = std::min(num_keys, kMostMembers);
  return {.make = PrefilledFilter(options, num_keys - num_members),
          .num_bits = candidate.ScaledTo(num_keys).num_bits(),
          .keys = &keys,
          .num_keys = num_members,
          .tasks = {{.op = Op::kLookup}},
          .workload_bits = std::min(kMostWorkloadBits, 16 * num_keys)};
}

uint64_t KeysThatCanBeTimed(const Field& field) {
  const uint64_t most_bits =
      8 * std::min(kMostTimedBytes, MemoryLimitBytes() / 4);
  uint64_t most_keys = kMaxKeys;
  for (const Candidate* candidate : field) {
    const Plan& plan = *candidate->plan;
    const double keys_a_bit = static_cast<double>(plan.num_keys) /
                              static_cast<double>(plan.geometry.num_bits());
    most_keys = std::min(
        most_keys,
        static_cast<uint64_t>(keys_a_bit * static_cast<double>(most_bits)));
  }
  return most_keys;
}

absl::Status TimeHeat(const Question& question, Comparison& comparison,
                      const std::string& name, const Field& field) {
  const StretchedKeys keys(*question.keys);
  std::vector<Entry> entries;
  for (const Candidate* candidate : field) {
    entries.push_back(
        EntryOf(question, *candidate, keys, comparison.most_timed_keys));
    entries.back().case_name = name;
    entries.back().tasks.push_back({.op = Op::kInsert});
  }
  // Repetitions are short, so that most of them escape other work on the core.
  BLOOMLAB_ASSIGN_OR_RETURN(
      std::vector<Timing> rows,
      TimeEntries(entries,
                  {.effort = {.seconds = 0.001}, .seed = question.seed},
                  comparison.timer));
  for (Timing& row : rows) {
    Candidate& candidate = *field[row.entry];
    (row.task.op == Op::kLookup ? candidate.lookup : candidate.insert) =
        row.speed;
    if (!row.fpr.near_model) {
      candidate.rejection = {
          candidate.name(), "F is off its theory at the real size",
          FormatFpr(row.fpr.fpr()) + " against " + FormatFpr(row.fpr.model)};
    }
    row.num_keys =
        std::min(candidate.plan->num_keys, comparison.most_timed_keys);
    comparison.timings.push_back(std::move(row));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ScreenSpeed(const Question& question, Comparison& comparison,
                         const Field& field) {
  const StretchedKeys keys(*question.keys);
  std::vector<Entry> entries;
  for (const Candidate* candidate : field) {
    entries.push_back(EntryOf(question, *candidate, keys, kScreenMembers));
    entries.back().case_name = "screen";
  }
  const TimingOptions options = {
      .effort = {.repetitions = 3, .seconds = 0.0003},
      .fpr_effort = {.max_queries = 0, .members = 0},
      .seed = question.seed};
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Timing> rows,
                            TimeEntries(entries, options, comparison.timer));
  for (const Timing& row : rows) {
    field[row.entry]->screened_lookup = row.speed;
    comparison.timings.push_back(row);
  }
  return absl::OkStatus();
}

absl::Status TimeAtRealSize(const Question& question, Comparison& comparison,
                            const Field& field) {
  comparison.most_timed_keys = KeysThatCanBeTimed(field);
  const auto cost = [&](const Candidate* candidate) {
    return CostNs(question, *candidate, candidate->lookup->ns_per_key);
  };
  Field heat;
  for (Candidate* candidate : field) {
    if (heat.size() >= kLargeFiltersAHeat &&
        candidate->plan->geometry.num_bits() > kLargeFilterBits) {
      BLOOMLAB_RETURN_IF_ERROR(TimeHeat(question, comparison, "heat", heat));
      std::sort(heat.begin(), heat.end(),
                [&](auto* a, auto* b) { return cost(a) < cost(b); });
      heat.resize(kAdvancing);
    }
    heat.push_back(candidate);
  }
  return TimeHeat(question, comparison, "final", heat);
}

}  // namespace bloomlab
