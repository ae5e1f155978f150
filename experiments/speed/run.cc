#include "bloomlab/experiments/speed/run.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/bench/timing/read_floor.h"
#include "bloomlab/experiments/race/peer_plan.h"
#include "bloomlab/experiments/race/peer_ratios.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/speed/axes.h"
#include "bloomlab/experiments/speed/plan.h"
#include "bloomlab/experiments/speed/timings_csv.h"
#include "bloomlab/experiments/text/progress.h"

namespace bloomlab {
namespace {

struct Request {
  const Suite& suite;
  const std::string& out;
  const std::vector<std::string>& command_line;
  TimingOptions options;
};

absl::StatusOr<RunFolder> OpenFolder(const Request& request,
                                     const Target& target) {
  if (const auto manifest = ReadManifest(request.out);
      manifest.ok() && (*manifest)["status"] == "complete") {
    return BadInput(
        "%s holds a finished run; choose another --out, or remove the folder",
        request.out);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(
      RunFolder folder,
      RunFolder::Open(request.out, "bench", SuiteToJson(request.suite),
                      request.command_line));
  folder.manifest()["machine"] = DescribeMachine(target);
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());
  return folder;
}

absl::StatusOr<std::string> RunGrids(Request request) {
  const std::vector<Settings>& grids = request.suite.grids;
  BLOOMLAB_ASSIGN_OR_RETURN(const BenchPlan plan, PlanBench(grids));
  BLOOMLAB_ASSIGN_OR_RETURN(const BenchAxes axes, BenchAxes::From(grids[0]));
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            OpenFolder(request, *axes.targets.front()));
  std::cerr << DescribeLeftOut(plan.left_out);

  Progress progress("bench", static_cast<double>(plan.num_rows));
  Timer timer([&](double rows) { progress.Advance(rows); });
  request.options.on_rows = [&](const std::vector<Timing>& rows) {
    return WriteTimings(folder, rows, timer);
  };
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Timing> rows,
                            TimeEntries(plan.entries, request.options, timer));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  return SummarizeTimings(rows);
}

// In keys: a match's time is that of its inserts, and a fixed part.
double WorkOf(const Match& match) {
  return static_cast<double>(match.num_keys()) + 2e7;
}

absl::StatusOr<std::vector<Outcome>> PlayMatches(const PeerPlan& plan,
                                                 const Peers& peers,
                                                 const TimingOptions& options,
                                                 const RunFolder& folder,
                                                 Timer& timer) {
  double total_work = 0;
  for (const Match& match : plan.matches) total_work += WorkOf(match);
  Progress progress("peers", total_work);
  std::map<std::pair<const PeerCase*, const KeySource*>, std::vector<Qualifier>>
      qualified;
  std::vector<Timing> all_rows;
  std::vector<Outcome> outcomes;
  for (const Match& match : plan.matches) {
    const PeerCase& peer_case = *match.peer_case;
    std::vector<Qualifier>& qualifiers = qualified[{&peer_case, match.keys}];
    if (qualifiers.empty()) {
      std::vector<Entrant> entrants = plan.OwnEntrants(peer_case);
      peers.AddEntrants(peer_case.name, match.keys->has_strings(), entrants);
      BLOOMLAB_ASSIGN_OR_RETURN(
          qualifiers, Qualify(entrants, peer_case, *match.keys, options.seed));
    }
    BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Timing> rows,
                              PlayMatch(match, qualifiers, options, timer));
    all_rows.insert(all_rows.end(), rows.begin(), rows.end());
    for (Outcome& outcome : Outcomes(match, rows)) {
      outcomes.push_back(std::move(outcome));
    }
    BLOOMLAB_RETURN_IF_ERROR(WriteTimings(folder, all_rows, timer));
    BLOOMLAB_RETURN_IF_ERROR(
        folder.Write("ratios.csv", RatiosCsv(outcomes).ToText()));
    progress.Advance(WorkOf(match));
  }
  return outcomes;
}

absl::StatusOr<std::map<uint64_t, double>> TimeFloors(
    const PeerPlan& plan, const TimingOptions& options, const RunFolder& folder,
    Timer& timer) {
  std::map<uint64_t, double> floors;
  CsvTable table = {{"size_bytes", "ns_per_key"}};
  for (const uint64_t num_bits : plan.sizes) {
    BLOOMLAB_ASSIGN_OR_RETURN(floors[num_bits],
                              TimeReadFloor(num_bits, options.effort, timer));
    table.rows.push_back({std::to_string(num_bits / 8),
                          absl::StrFormat("%.3f", floors[num_bits])});
  }
  BLOOMLAB_RETURN_IF_ERROR(folder.Write("floor.csv", table.ToText()));
  return floors;
}

absl::StatusOr<std::string> RunPeers(const Request& request) {
  if (request.suite.grids.size() > 1) {
    return BadInput("a suite with a --case has one grid, as `peers` has");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const PeerPlan plan,
                            PlanPeers(request.suite.grids.front()));
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            OpenFolder(request, *plan.targets.front()));
  const Peers peers;
  folder.manifest()["peers"] = peers.versions();
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());

  Timer timer;
  BLOOMLAB_ASSIGN_OR_RETURN(const auto floors,
                            TimeFloors(plan, request.options, folder, timer));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::vector<Outcome> outcomes,
      PlayMatches(plan, peers, request.options, folder, timer));

  std::string goals = GoalTable(outcomes, floors).ToMarkdown() + "\n";
  const nlohmann::json& machine = folder.manifest()["machine"];
  absl::StrAppendFormat(&goals, "- %s, %s, %s\n", machine.value("cpu", ""),
                        machine.value("target", ""),
                        machine.value("compiler", ""));
  for (const auto& [name, version] : peers.versions()) {
    absl::StrAppendFormat(&goals, "- %s: %s\n", name, version);
  }
  const Table contests = ContestTable(outcomes);
  BLOOMLAB_RETURN_IF_ERROR(
      folder.Write("peers.md", goals + "\n" + contests.ToMarkdown()));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  return contests.ToText() + "\n" + goals;
}

}  // namespace

absl::StatusOr<std::string> RunBench(
    const Suite& suite, const std::string& out,
    const std::vector<std::string>& command_line) {
  BLOOMLAB_ASSIGN_OR_RETURN(const TimingOptions options,
                            TimingOptionsFrom(suite.grids));
  const Request request = {suite, out, command_line, options};
  const bool races =
      std::any_of(suite.grids.begin(), suite.grids.end(),
                  [](const Settings& grid) { return grid.Has("case"); });
  return races ? RunPeers(request) : RunGrids(request);
}

}  // namespace bloomlab
