#include "bloomlab/experiments/sweep/cells.h"

#include <utility>

#include "absl/strings/ascii.h"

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

}  // namespace

std::string Shard::ToString() const {
  return absl::StrFormat("%d/%d", number, count);
}

std::vector<uint64_t> Shard::Indices(uint64_t num_cells) const {
  std::vector<uint64_t> indices;
  for (uint64_t i = number - 1; i < num_cells; i += count) indices.push_back(i);
  return indices;
}

absl::StatusOr<Shard> ParseShard(std::string_view text) {
  const size_t slash = text.find('/');
  const uint64_t number = ParseCount(text.substr(0, slash)).value_or(0);
  const uint64_t count = ParseCount(text.substr(slash + 1)).value_or(0);
  if (slash == std::string_view::npos || number < 1 || number > count ||
      count > kMaxGridPoints) {
    return BadInput(
        "the shard '%s' is not I/N, with I from 1 to N and N up to %s", text,
        FormatCount(kMaxGridPoints));
  }
  return Shard{number, count};
}

std::vector<Option> SweepKeys() {
  std::vector<Option> keys = AxisOptions();
  keys.insert(
      keys.end(),
      {{"--trials", "T", "Filters built for each cell (default: as needed)"},
       {"--queries", "Q",
        "Absent keys asked in each trial (default: as needed)"},
       {"--precision", "P", "Run until the 95% interval is this narrow: 1%"},
       {"--budget", "KEYS", "About the most keys per cell (default: 250M)"},
       {"--seed", "S", "The seed of the run (default: 0)"}});
  return keys;
}

absl::StatusOr<Sweep> ExpandSweep(const Suite& suite, const Target& target,
                                  KeyCache keys) {
  std::vector<std::pair<Effort, uint64_t>> efforts_and_seeds;
  BLOOMLAB_RETURN_IF_ERROR(
      ForEachGrid(suite.grids, [&](size_t i) -> absl::Status {
        BLOOMLAB_ASSIGN_OR_RETURN(const Effort effort,
                                  ReadEffort(suite.grids[i]));
        BLOOMLAB_ASSIGN_OR_RETURN(const auto seed,
                                  suite.grids[i].Get("seed", ParseCount));
        efforts_and_seeds.emplace_back(effort, seed.value_or(0));
        return absl::OkStatus();
      }));
  Sweep sweep = {std::move(keys)};
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::vector<Point> points,
      ExpandGrids(suite.grids, sweep.keys, sweep.left_out));
  for (const Point& point : points) {
    const auto& [effort, seed] = efforts_and_seeds[point.grid];
    const Cell cell = {point.spec, point.num_keys, point.keys, seed, &target};
    if (const absl::Status status = CheckEnoughKeys(cell); !status.ok()) {
      ++sweep.left_out[std::string(status.message())];
      continue;
    }
    const CellLabel label = {sweep.cells.size(),
                             suite.grids[point.grid].Text("name"),
                             point.keys_name, point.asked};
    sweep.cells.push_back({label, cell, effort});
  }
  if (!sweep.cells.empty()) return sweep;
  return BadInput("no point of the grid can be measured\n%s",
                  absl::StripAsciiWhitespace(DescribeLeftOut(sweep.left_out)));
}

}  // namespace bloomlab
