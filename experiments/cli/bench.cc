#include <algorithm>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/timing/read_floor.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/race/ratios.h"
#include "bloomlab/experiments/run/suite.h"
#include "bloomlab/experiments/speed/axes.h"
#include "bloomlab/experiments/speed/bench_rows.h"
#include "bloomlab/experiments/speed/timings_table.h"
#include "bloomlab/experiments/text/progress.h"

namespace bloomlab {
namespace {

// Refuses a finished run, since timing it again would replace its numbers.
absl::StatusOr<RunFolder> OpenFolder(const Arguments& arguments,
                                     const Suite& suite, const Target& target) {
  const std::string out = arguments.Text("out");
  if (const auto manifest = ReadManifest(out);
      manifest.ok() && (*manifest)["status"] == "complete") {
    return BadInput(
        "%s holds a finished run; choose another --out, or remove the folder",
        out);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            RunFolder::Open(out, "bench", SuiteToJson(suite),
                                            arguments.command_line));
  folder.manifest()["machine"] = DescribeMachine(target);
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());
  return folder;
}

absl::Status RunGrids(const Arguments& arguments, const Suite& suite,
                      TimingOptions options) {
  KeyCache keys;
  BLOOMLAB_ASSIGN_OR_RETURN(BenchRows bench, ExpandBench(suite.grids, keys));
  BLOOMLAB_ASSIGN_OR_RETURN(
      RunFolder folder,
      OpenFolder(arguments, suite, *bench.rows.front().subject.target));
  std::cerr << DescribeLeftOut(bench.left_out);

  Rows table;
  {
    Progress progress("bench", static_cast<double>(bench.rows.size()));
    Timer timer([&](double rows) { progress.Advance(rows); });
    options.on_rows = [&](std::span<const Timing> rows) {
      for (const Timing& row : rows.subspan(table.size())) {
        table.push_back(TimingRow(row, bench.points[row.subject.id].asked));
      }
      return WriteTimings(folder, table, timer);
    };
    BLOOMLAB_RETURN_IF_ERROR(TimeRows(bench.rows, options, timer));
  }
  std::cout << SummarizeTimings(table);
  return folder.Finish();
}

absl::Status RunRaces(const Arguments& arguments, const Suite& suite,
                      const TimingOptions& options) {
  if (suite.grids.size() > 1) {
    return BadInput("a suite with a --case has one grid, as `peers` has");
  }
  const Peers peers = LoadPeers();
  BLOOMLAB_ASSIGN_OR_RETURN(auto races, ScheduleRaces(suite.grids[0], peers));
  BLOOMLAB_ASSIGN_OR_RETURN(
      RunFolder folder,
      OpenFolder(arguments, suite, *races[0].contests[0].target));
  folder.manifest()["peers"] = peers.versions;
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());

  Timer timer;
  std::map<uint64_t, double> floors;
  Rows floor_table, timings, ratios;
  std::string contests = ContestsHeader();
  std::cout << contests << std::flush;
  std::map<std::pair<const Case*, const KeySource*>, std::vector<Entrant>>
      qualified;
  for (Race& race : races) {
    if (const uint64_t size = race.asked_bits; !floors.contains(size)) {
      BLOOMLAB_ASSIGN_OR_RETURN(floors[size],
                                TimeReadFloor(size, options.effort, timer));
      floor_table.push_back(
          {{"size_bytes", size / 8}, {"ns_per_key", Round(floors[size], 4)}});
    }
    if (!qualified.contains({race.rules, race.keys})) {
      BLOOMLAB_RETURN_IF_ERROR(Qualify(race, options.seed));
      qualified[{race.rules, race.keys}] = race.entrants;
    }
    race.entrants = qualified[{race.rules, race.keys}];
    BLOOMLAB_ASSIGN_OR_RETURN(const auto rows, RunRace(race, options, timer));
    for (const Timing& row : rows) {
      timings.push_back(
          TimingRow(row, {race.asked_bits, race.rules->bits_per_key}));
    }
    for (const Contest& contest : race.contests) {
      ratios.push_back(RatioRow(race, contest));
      contests += ContestLine(race, contest);
      std::cout << ContestLine(race, contest) << std::flush;
    }
    BLOOMLAB_RETURN_IF_ERROR(WriteTimings(folder, timings, timer));
    BLOOMLAB_RETURN_IF_ERROR(folder.WriteTable("ratios.csv", ratios));
    BLOOMLAB_RETURN_IF_ERROR(folder.WriteTable("floor.csv", floor_table));
  }

  const nlohmann::json& machine = folder.manifest()["machine"];
  std::string summary = absl::StrFormat(
      "%s\n- %s, %s, %s\n", RatioRanges(races, floors).ToMarkdown(),
      machine.value("cpu", ""), machine.value("target", ""),
      machine.value("compiler", ""));
  for (const auto& [name, version] : peers.versions) {
    absl::StrAppendFormat(&summary, "- %s: %s\n", name, version);
  }
  std::cout << "\n" << summary;
  BLOOMLAB_RETURN_IF_ERROR(folder.Write("peers.md", summary + "\n" + contests));
  return folder.Finish();
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Suite suite,
                            LoadSuite("bench", arguments, BenchOptions()));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto options, TimingOptionsFrom(suite.grids));
  const bool races = std::ranges::any_of(
      suite.grids, [](const Settings& grid) { return grid.Has("case"); });
  BLOOMLAB_RETURN_IF_ERROR(races ? RunRaces(arguments, suite, options)
                                 : RunGrids(arguments, suite, options));
  return Exit::kDone;
}

}  // namespace

Command BenchCommand() {
  std::vector<Option> options = {
      {"SUITE", "", "quick, hashes, layouts, peers, or a TOML file"},
      {"--out", "DIR", "The folder for the results", Option::kValue, true}};
  for (const Option& option : BenchOptions()) options.push_back(option);
  return {.name = "bench",
          .summary = "Time hashes, layouts and filters, or race the peers",
          .example =
              "bloomlab bench quick --out runs/quick\n"
              "bloomlab bench --layout all --m 24KiB,12MiB --bits-per-key 12 "
              "--out runs/layouts\n"
              "bloomlab bench peers --case 1pct --keys random --m 600KiB --out "
              "runs/peers",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
