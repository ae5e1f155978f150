#include "bloomlab/experiments/speed/bench_rows.h"

#include <algorithm>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <tuple>

#include "bloomlab/bench/keys/generators/fixed_length_keys.h"
#include "bloomlab/bench/timing/adapter_type.h"
#include "bloomlab/experiments/speed/axes.h"

namespace bloomlab {
namespace {

// About three hours' work at the default effort.
constexpr size_t kMaxRows = 100'000;

absl::Status TooManyRows() {
  return BadInput("a benchmark has at most %d rows", kMaxRows);
}

// The product of the axes, each of which applies only where it has a meaning.
absl::StatusOr<std::set<Task>> TasksOf(const BenchAxes& axes) {
  if (axes.hit_rates.size() * axes.threads.size() * axes.batches.size() >
      kMaxRows) {
    return TooManyRows();
  }
  std::set<Task> tasks;
  for (const auto [op, api, hit_rate, threads, batch_keys] :
       std::views::cartesian_product(axes.ops, axes.apis, axes.hit_rates,
                                     axes.threads, axes.batches)) {
    tasks.insert({op, api, op == Op::kLookup ? hit_rate : 0,
                  static_cast<int>(threads),
                  api == Api::kBatch ? batch_keys : 0});
  }
  return tasks;
}

// Null if the task has a meaning.
const char* WhyNot(const Task& task, const Point& point, Input input) {
  const FilterType& type = *point.spec.type;
  const bool single = task.api == Api::kSingle;
  const bool parallel_insert = task.op == Op::kInsert && task.threads > 1;
  if (task.op == Op::kHash &&
      (single || task.threads > 1 || input != Input::kKeys)) {
    return "a hash alone is timed on batches of keys, on one thread";
  }
  if (task.op == Op::kInsert && single && !type.inserts) {
    return "a static filter is built from batches of keys";
  }
  if (parallel_insert && (single || (type.inserts && !type.AsBloom()))) {
    return "several threads insert only in batches, into a Bloom filter";
  }
  if (input == Input::kKeys) return nullptr;
  const Strategy& strategy = point.spec.strategy;
  if (!type.AsBloom() || point.keys_name != "random" ||
      strategy.scheme != Scheme::kRemix || strategy.hash_bits != 64) {
    return "ready-made hashes are random keys for a Bloom filter, with remix "
           "and all 64 bits";
  }
  if (single || parallel_insert) {
    return "ready-made hashes come in batches, and one thread inserts them";
  }
  return nullptr;
}

// Turns the key-bytes axis into a keys axis.
absl::Status UseKeyBytes(Settings& grid, KeyCache& keys) {
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::vector<uint64_t> lengths,
      grid.GetAll("key-bytes", ParseCount, FixedLengthKeys::kMinBytes,
                  FixedLengthKeys::kMaxBytes));
  for (const uint64_t num_bytes : lengths) {
    const auto source = std::make_shared<FixedLengthKeys>(num_bytes);
    keys.Add(source);
    grid.values["keys"].push_back(source->name());
  }
  return absl::OkStatus();
}

// Equal for rows that time the same. A hash alone is the same beside every
// filter.
using Work = std::tuple<std::string, const KeySource*, const Target*, Task,
                        FilterSpec, uint64_t>;

Work WorkOf(Subject s, const Task& task) {
  if (task.op == Op::kHash) {
    s.spec = {.strategy = {s.spec.strategy.hash}};
    s.num_keys = 0;
  }
  return {s.case_name, s.keys, s.target, task, s.spec, s.num_keys};
}

}  // namespace

absl::StatusOr<BenchRows> ExpandBench(std::vector<Settings> grids,
                                      KeyCache& keys) {
  std::vector<BenchAxes> axes;
  std::vector<std::set<Task>> tasks;
  for (Settings& grid : grids) {
    BLOOMLAB_ASSIGN_OR_RETURN(axes.emplace_back(), BenchAxes::From(grid));
    BLOOMLAB_ASSIGN_OR_RETURN(tasks.emplace_back(), TasksOf(axes.back()));
    BLOOMLAB_RETURN_IF_ERROR(UseKeyBytes(grid, keys));
  }
  BenchRows bench;
  BLOOMLAB_ASSIGN_OR_RETURN(bench.points,
                            ExpandGrids(grids, keys, bench.left_out));
  // Points that share their keys are timed together.
  std::ranges::stable_sort(bench.points, {}, [](const Point& point) {
    return std::tie(point.grid, point.num_keys, point.keys_name);
  });
  std::set<Work> seen;
  for (size_t id = 0; id < bench.points.size(); ++id) {
    const Point& point = bench.points[id];
    for (const auto [input, target, task] : std::views::cartesian_product(
             axes[point.grid].inputs, axes[point.grid].targets,
             tasks[point.grid])) {
      if (const char* reason = WhyNot(task, point, input)) {
        ++bench.left_out[reason];
        continue;
      }
      const Subject subject = {
          input == Input::kKeys ? point.spec : OnReadyMadeHashes(point.spec),
          point.keys,
          point.num_keys,
          target,
          grids[point.grid].Text("name"),
          id};
      if (!seen.insert(WorkOf(subject, task)).second) continue;
      if (seen.size() > kMaxRows) return TooManyRows();
      bench.rows.push_back({subject, task});
    }
  }
  if (bench.rows.empty()) {
    std::string reasons = DescribeLeftOut(bench.left_out);
    reasons.pop_back();
    return BadInput("nothing is left to time\n%s", reasons);
  }
  BLOOMLAB_RETURN_IF_ERROR(CheckRows(bench.rows));
  return bench;
}

}  // namespace bloomlab
