#include "bloomlab/experiments/sweep/plan.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

absl::StatusOr<Effort> ReadEffort(const Settings& grid) {
  if (grid.Has("queries") && grid.Has("precision")) {
    return BadInput("give --queries or --precision, not both");
  }
  Effort effort;
  BLOOMLAB_ASSIGN_OR_RETURN(effort.trials,
                            grid.GetCount("trials", 1, kMaxTrials));
  BLOOMLAB_ASSIGN_OR_RETURN(effort.queries,
                            grid.GetCount("queries", 1, kMaxQueries));
  BLOOMLAB_ASSIGN_OR_RETURN(effort.precision,
                            grid.Get("precision", ParseProbability));
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<uint64_t> budget,
                            grid.GetCount("budget", 1000, kMaxQueries));
  effort.budget = budget.value_or(kDefaultBudget);
  return effort;
}

// A grid whose keys have not been opened yet.
struct Grid {
  std::string name;
  std::vector<Point> points;
  Effort effort;
  uint64_t seed;
  KeyOptions key_options;
};

absl::StatusOr<Grid> ReadGrid(const Settings& settings, LeftOut& left_out) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Effort effort, ReadEffort(settings));
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<uint64_t> seed,
                            settings.Get("seed", ParseCount));
  BLOOMLAB_ASSIGN_OR_RETURN(std::vector<Point> points,
                            ExpandGrid(settings, left_out));
  return Grid{settings.Text("name"), std::move(points), effort,
              seed.value_or(0), KeyOptions::From(settings)};
}

absl::StatusOr<std::vector<Grid>> ReadGrids(const Suite& suite,
                                            LeftOut& left_out) {
  std::vector<Grid> grids;
  uint64_t num_points = 0;
  for (const Settings& settings : suite.grids) {
    absl::StatusOr<Grid> grid = ReadGrid(settings, left_out);
    if (!grid.ok()) {
      if (suite.grids.size() == 1) return grid.status();
      return WithContext(
          "grid " + settings.Text("name", std::to_string(grids.size() + 1)),
          grid.status());
    }
    num_points += grid->points.size();
    if (num_points > kMaxGridPoints) {
      return BadInput("the suite has more than the limit of %s points",
                      FormatCount(kMaxGridPoints));
    }
    grids.push_back(*std::move(grid));
  }
  return grids;
}

// Opens each source once, for the plan to keep.
class Sources {
 public:
  Sources(const std::vector<Grid>& grids,
          const std::map<std::string, std::string>& paths, SweepPlan& plan)
      : paths_(paths), plan_(plan) {
    for (const Grid& grid : grids) {
      for (const Point& point : grid.points) {
        uint64_t& kept = keys_kept_[point.keys];
        kept = std::max({kept, kDefaultSampleKeys, 2 * point.num_keys});
      }
    }
  }

  absl::StatusOr<const KeySource*> Open(const std::string& name,
                                        const KeyOptions& options) {
    const KeySource*& source = opened_[{name, options.type, options.column}];
    if (source != nullptr) return source;
    BLOOMLAB_ASSIGN_OR_RETURN(
        const OpenedKeys keys,
        OpenKeys(paths_.contains(name) ? paths_.at(name) : name, options,
                 keys_kept_.at(name)));
    if (keys.file) {
      absl::StrAppendFormat(&plan_.key_files[name], "%016x",
                            keys.file->checksum);
    }
    return source = plan_.sources.emplace_back(keys.source).get();
  }

 private:
  const std::map<std::string, std::string>& paths_;
  SweepPlan& plan_;
  std::map<std::string, uint64_t> keys_kept_;
  std::map<std::tuple<std::string, std::string, std::string>, const KeySource*>
      opened_;
};

}  // namespace

std::vector<Option> SweepKeys() {
  std::vector<Option> keys = AxisOptions();
  for (const Option& option : KeyFlags()) keys.push_back(option);
  keys.insert(
      keys.end(),
      {{"--trials", "T", "Filters built for each cell (default: as needed)"},
       {"--queries", "Q",
        "Absent keys asked in each trial (default: as needed)"},
       {"--precision", "P", "Run until the 95% interval is this narrow: 1%"},
       {"--budget", "KEYS", "About the most keys a cell uses (default: 250M)"},
       {"--seed", "S", "The seed of the run (default: 0)"}});
  return keys;
}

absl::StatusOr<SweepPlan> PlanSweep(
    const Suite& suite, const Target& target,
    const std::map<std::string, std::string>& key_paths) {
  SweepPlan plan;
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Grid> grids,
                            ReadGrids(suite, plan.left_out));
  Sources sources(grids, key_paths, plan);
  for (const Grid& grid : grids) {
    for (const Point& point : grid.points) {
      BLOOMLAB_ASSIGN_OR_RETURN(const KeySource* keys,
                                sources.Open(point.keys, grid.key_options));
      const Cell cell = {point.layout,   point.geometry, point.num_keys,
                         point.strategy, keys,           grid.seed,
                         &target};
      if (const absl::Status status = CheckEnoughKeys(cell); !status.ok()) {
        ++plan.left_out[std::string(status.message())];
        continue;
      }
      const CellLabel label = {plan.cells.size(), grid.name, point.keys,
                               point.bits_per_key, point.fpr};
      plan.cells.push_back({label, cell, grid.effort});
    }
  }
  if (plan.cells.empty()) {
    std::string reasons = DescribeLeftOut(plan.left_out);
    absl::StripTrailingAsciiWhitespace(&reasons);
    return BadInput("no point of the grid can be measured\n%s", reasons);
  }
  return plan;
}

}  // namespace bloomlab
