#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/run_options.h"
#include "bloomlab/experiments/run/plugins.h"
#include "bloomlab/experiments/sweep/runner.h"
#include "bloomlab/experiments/sweep/summary.h"
#include "bloomlab/experiments/sweep/sweep.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

using nlohmann::json;

constexpr size_t kMaxDifferencesShown = 20;

// Each key file where it was, or else where its name leads from here.
std::map<std::string, std::string> KeyPaths(const json& manifest) {
  std::map<std::string, std::string> paths;
  const json recorded = manifest.value("key_paths", json::object());
  for (const auto& [name, path] : recorded.items()) {
    if (std::error_code error;
        path.is_string() &&
        std::filesystem::exists(path.get<std::string>(), error)) {
      paths[name] = path.get<std::string>();
    }
  }
  return paths;
}

absl::Status CheckSame(const json& recorded,
                       const std::map<std::string, std::string>& now,
                       std::string_view what) {
  for (const auto& [name, checksum] : recorded.items()) {
    if (now.contains(name) && checksum == now.at(name)) continue;
    return BadInput("the %s %s is missing or has changed: its checksum was %s",
                    what, name, checksum.dump());
  }
  return absl::OkStatus();
}

absl::StatusOr<SweepPlan> PlanAgain(json& manifest, const Target& target) {
  BLOOMLAB_RETURN_IF_ERROR(
      CheckSame(manifest["plugins"], PluginFingerprints(), "--plugin"));
  BLOOMLAB_ASSIGN_OR_RETURN(const Suite suite, SuiteFromJson(manifest["run"]));
  BLOOMLAB_ASSIGN_OR_RETURN(SweepPlan plan,
                            PlanSweep(suite, target, KeyPaths(manifest)));
  BLOOMLAB_RETURN_IF_ERROR(
      CheckSame(manifest["run"]["key_files"], plan.key_files, "key file"));
  return plan;
}

// The first count that differs, as a row of the table, or nothing.
CsvRow Difference(const CsvRow& then, const CsvRow& now) {
  for (const char* column : {"trials", "queries", "false_positives",
                             "false_negatives", "trial_false_positives"}) {
    if (ResultField(then, column) == ResultField(now, column)) continue;
    return {DescribeRow(then), column, ResultField(then, column).substr(0, 40),
            ResultField(now, column).substr(0, 40)};
  }
  return {};
}

absl::StatusOr<std::vector<CsvRow>> FindDifferences(const SweepPlan& plan,
                                                    const CsvTable& recorded,
                                                    int max_threads) {
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<uint64_t> indices,
                            IndicesOf(recorded, plan));
  BLOOMLAB_ASSIGN_OR_RETURN(const SweepRunner runner,
                            SweepRunner::Create(plan, indices, max_threads));
  CsvTable again = {recorded.header};
  BLOOMLAB_RETURN_IF_ERROR(runner.Run([&](CsvRow row) {
    again.rows.push_back(std::move(row));
    return absl::OkStatus();
  }));
  SortByCell(again);
  std::vector<CsvRow> differences;
  for (size_t i = 0; i < again.rows.size(); ++i) {
    const CsvRow difference = Difference(recorded.rows[i], again.rows[i]);
    if (!difference.empty()) differences.push_back(difference);
  }
  return differences;
}

void PrintDifferences(const std::vector<CsvRow>& differences, size_t num_cells,
                      const std::string& version) {
  Table table({"cell", "count", "recorded", "now"});
  for (size_t i = 0; i < std::min(differences.size(), kMaxDifferencesShown);
       ++i) {
    table.AddRow(differences[i]);
  }
  absl::PrintF("%s\nNot reproduced: the counts differ in %s of %s cells.\n",
               table.ToText(), FormatCount(differences.size()),
               FormatCount(num_cells));
  if (version != Version()) {
    absl::PrintF("The run was made by bloomlab %s, and this is %s.\n",
                 Printable(version), Version());
  }
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string folder = arguments.Text("DIR");
  BLOOMLAB_ASSIGN_OR_RETURN(const RunOptions options,
                            RunOptions::From(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(json manifest, ReadSweepManifest(folder));
  BLOOMLAB_ASSIGN_OR_RETURN(CsvTable recorded, ReadResults(folder));
  BLOOMLAB_ASSIGN_OR_RETURN(const SweepPlan plan,
                            PlanAgain(manifest, *options.target));
  SortByCell(recorded);
  if (manifest["cells"] != recorded.rows.size()) {
    absl::PrintF("The run has only %d of its %s cells.\n", recorded.rows.size(),
                 manifest["cells"].dump());
    if (manifest["status"] == "complete") return Exit::kCheckFailed;
  }
  if (const size_t unstable =
          std::erase_if(recorded.rows, [](const CsvRow& row) {
            return ResultField(row, "stable") == "false";
          })) {
    absl::PrintF("Cells set aside for their unstable hash: %d.\n", unstable);
  }
  if (recorded.rows.empty()) {
    return BadInput("%s has no cell that can be reproduced", folder);
  }

  const absl::StatusOr<std::vector<CsvRow>> differences =
      FindDifferences(plan, recorded, options.max_threads);
  if (!differences.ok()) return WithContext(folder, differences.status());
  if (!differences->empty()) {
    PrintDifferences(*differences, recorded.rows.size(), manifest["version"]);
    return Exit::kCheckFailed;
  }
  absl::PrintF("Reproduced on %s: the same counts in %s of %s cells.\n",
               options.target->name, FormatCount(recorded.rows.size()),
               FormatCount(recorded.rows.size()));
  return Exit::kDone;
}

}  // namespace

Command ReproduceCommand() {
  std::vector<Option> options = RunOptions::Flags();
  options.push_back({"DIR", "", "The run folder of a sweep, which is only read",
                     Option::kValue, /*required=*/true});
  return {.name = "reproduce",
          .summary = "Run a sweep again and check that its counts are the same",
          .example = "bloomlab reproduce runs/demo --threads 1",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
