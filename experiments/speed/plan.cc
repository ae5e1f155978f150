#include "bloomlab/experiments/speed/plan.h"

#include <algorithm>
#include <memory>
#include <set>
#include <tuple>

#include "bloomlab/bench/keys/generators/fixed_length_keys.h"
#include "bloomlab/experiments/speed/axes.h"

namespace bloomlab {
namespace {

// The product of the axes, each of which applies only where it has a meaning.
absl::StatusOr<std::set<Task>> TasksOf(const BenchAxes& axes) {
  if (axes.hit_rates.size() * axes.threads.size() * axes.batches.size() >
      kMaxBenchRows) {
    return BadInput("a benchmark has at most %d rows", kMaxBenchRows);
  }
  std::set<Task> tasks;
  for (const Op op : axes.ops) {
    for (const Api api : axes.apis) {
      for (const double hit_rate : axes.hit_rates) {
        for (const uint64_t threads : axes.threads) {
          for (const uint64_t batch_keys : axes.batches) {
            tasks.insert({.op = op,
                          .api = api,
                          .hit_rate = op == Op::kLookup ? hit_rate : 0,
                          .threads = static_cast<int>(threads),
                          .batch_keys = api == Api::kBatch ? batch_keys : 0});
          }
        }
      }
    }
  }
  return tasks;
}

// Null if the task has a meaning.
const char* WhyNot(const Task& task, const Point& point, Input input) {
  if (task.op == Op::kHash &&
      (task.api == Api::kSingle || task.threads > 1 || input != Input::kKeys)) {
    return "a hash alone is timed on batches of keys, on one thread";
  }
  if (task.op == Op::kInsert && task.api == Api::kSingle && task.threads > 1) {
    return "several threads insert only in batches";
  }
  if (input == Input::kKeys) return nullptr;
  if (point.keys_name != "random" ||
      point.spec.strategy.scheme != Scheme::kRemix ||
      point.spec.strategy.hash_bits != 64) {
    return "ready-made hashes are random keys, with remix and all 64 bits";
  }
  if (task.api == Api::kSingle ||
      (task.op == Op::kInsert && task.threads > 1)) {
    return "ready-made hashes come in batches, and one thread inserts them";
  }
  return nullptr;
}

class Planner {
 public:
  absl::Status AddGrid(Settings grid) {
    BLOOMLAB_ASSIGN_OR_RETURN(const BenchAxes axes, BenchAxes::From(grid));
    BLOOMLAB_ASSIGN_OR_RETURN(const std::set<Task> tasks, TasksOf(axes));
    BLOOMLAB_RETURN_IF_ERROR(UseKeyBytes(grid));
    BLOOMLAB_ASSIGN_OR_RETURN(std::vector<Point> points,
                              ExpandGrids({grid}, plan_.keys, plan_.left_out));
    // Points that share their keys are timed together.
    std::stable_sort(points.begin(), points.end(),
                     [](const Point& a, const Point& b) {
                       return std::tie(a.num_keys, a.keys_name) <
                              std::tie(b.num_keys, b.keys_name);
                     });
    for (const Point& point : points) {
      for (const Input input : axes.inputs) {
        for (const Target* target : axes.targets) {
          BLOOMLAB_RETURN_IF_ERROR(
              AddEntry(grid.Text("name"), point, input, *target, tasks));
        }
      }
    }
    return absl::OkStatus();
  }

  BenchPlan TakePlan() { return std::move(plan_); }

 private:
  // Turns the key-bytes axis into a keys axis.
  absl::Status UseKeyBytes(Settings& grid) {
    BLOOMLAB_ASSIGN_OR_RETURN(
        const std::vector<uint64_t> lengths,
        grid.GetAll("key-bytes", ParseCount, FixedLengthKeys::kMinBytes,
                    FixedLengthKeys::kMaxBytes));
    for (const uint64_t num_bytes : lengths) {
      const auto source = std::make_shared<FixedLengthKeys>(num_bytes);
      plan_.keys.Add(source);
      grid.values["keys"].push_back(source->name());
    }
    return absl::OkStatus();
  }

  absl::Status AddEntry(const std::string& case_name, const Point& point,
                        Input input, const Target& target,
                        const std::set<Task>& tasks) {
    const FilterOptions options = {
        .k = point.spec.parameter,
        .layout = point.spec.type->name,
        .hash = point.spec.strategy.hash->name,
        .scheme = SchemeName(point.spec.strategy.scheme),
        .hash_bits = point.spec.strategy.hash_bits,
        .target = target.name};
    Entry entry = {.case_name = case_name,
                   .make = FilterContender::Factory(options, input),
                   .num_bits = point.spec.num_bits,
                   .keys = point.keys,
                   .num_keys = point.num_keys,
                   .tasks = {},
                   .sized_by = {point.asked.bits_per_key, point.asked.fpr}};
    for (const Task& task : tasks) {
      if (const char* reason = WhyNot(task, point, input)) {
        ++plan_.left_out[reason];
      } else if (seen_.emplace(Subject(entry, options, input, task.op), task)
                     .second) {
        entry.tasks.push_back(task);
      }
    }
    if (entry.tasks.empty()) return absl::OkStatus();
    plan_.num_rows += entry.tasks.size();
    if (plan_.num_rows > kMaxBenchRows) {
      return BadInput("a benchmark has at most %d rows", kMaxBenchRows);
    }
    plan_.entries.push_back(std::move(entry));
    return CheckEntry(plan_.entries.back());
  }

  // What a row times. A hash alone is the same beside every filter, and a
  // layout alone beside every hash, so each is timed once.
  static std::string Subject(const Entry& entry, const FilterOptions& options,
                             Input input, Op op) {
    std::string subject = absl::StrFormat("%s|%s|%s|", entry.case_name,
                                          entry.keys->name(), options.target);
    if (input == Input::kKeys) subject += options.hash;
    if (op == Op::kHash) return subject;
    return absl::StrFormat("%s|%s|%s|%d|%d|%d|%d", subject, options.layout,
                           options.scheme, *options.hash_bits, *options.k,
                           entry.num_bits, entry.num_keys);
  }

  BenchPlan plan_;
  std::set<std::pair<std::string, Task>> seen_;
};

}  // namespace

absl::StatusOr<BenchPlan> PlanBench(const std::vector<Settings>& grids) {
  Planner planner;
  for (const Settings& grid : grids) {
    BLOOMLAB_RETURN_IF_ERROR(planner.AddGrid(grid));
  }
  BenchPlan plan = planner.TakePlan();
  if (plan.entries.empty()) {
    std::string reasons = DescribeLeftOut(plan.left_out);
    reasons.pop_back();
    return BadInput("nothing is left to time\n%s", reasons);
  }
  return plan;
}

}  // namespace bloomlab
