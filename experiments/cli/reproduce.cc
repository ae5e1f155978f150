#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/run_options.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/sweep/runner.h"
#include "bloomlab/experiments/sweep/sweep_folder.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

constexpr size_t kMaxDifferencesShown = 20;

// Requires rows in the order of their cells.
absl::StatusOr<Rows> RunAgain(const Sweep& sweep, const Rows& recorded,
                              int max_threads) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto indices, IndicesOf(recorded, sweep));
  BLOOMLAB_RETURN_IF_ERROR(CheckMemory(sweep, indices));
  const SweepRunner runner(sweep, indices, max_threads);
  Rows again;
  BLOOMLAB_RETURN_IF_ERROR(runner.Run([&](Row row) {
    again.push_back(std::move(row));
    return absl::OkStatus();
  }));
  SortByCell(again);
  return again;
}

// Counts the cells that differ, and adds the first difference of each to
// `table`.
size_t FindDifferences(const Rows& recorded, const Rows& again, Table& table) {
  size_t count = 0;
  for (const auto& [then, now] : std::views::zip(recorded, again)) {
    for (const char* column : {"trials", "queries", "false_positives",
                               "false_negatives", "trial_false_positives"}) {
      if (then[column] == now[column]) continue;
      if (++count > kMaxDifferencesShown) break;
      table.AddRow({DescribeRow(then), column,
                    then[column].text().substr(0, 40),
                    now[column].text().substr(0, 40)});
      break;
    }
  }
  return count;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string folder = arguments.Text("DIR");
  BLOOMLAB_ASSIGN_OR_RETURN(const RunOptions options,
                            RunOptions::From(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(nlohmann::json manifest, ReadSweepManifest(folder));
  // Here a table that was cut is a failed check, and not bad input.
  const bool complete =
      std::exchange(manifest["status"], "running") == "complete";
  BLOOMLAB_ASSIGN_OR_RETURN(
      Rows recorded,
      ReadTable(folder, manifest, kResultsFile, ResultColumns()));
  BLOOMLAB_ASSIGN_OR_RETURN(const Sweep sweep,
                            StoredSweep(manifest, recorded, *options.target));
  SortByCell(recorded);
  if (manifest["cells"] != recorded.size()) {
    absl::PrintF("The run has only %d of its %s cells.\n", recorded.size(),
                 manifest["cells"].dump());
    if (complete) return Exit::kCheckFailed;
  }
  if (const size_t unstable = std::erase_if(
          recorded, [](const Row& row) { return row["stable"] == false; })) {
    absl::PrintF("Cells set aside for their unstable hash: %d.\n", unstable);
  }
  if (recorded.empty())
    return BadInput("%s has no cell that can be reproduced", folder);

  const absl::StatusOr<Rows> again =
      RunAgain(sweep, recorded, options.max_threads);
  if (!again.ok()) return WithContext(folder, again.status());
  const std::string cells = FormatCount(recorded.size());
  Table table({"cell", "count", "recorded", "now"});
  const size_t differing = FindDifferences(recorded, *again, table);
  if (differing == 0) {
    absl::PrintF("Reproduced on %s: the same counts in %s of %s cells.\n",
                 options.target->name, cells, cells);
    return Exit::kDone;
  }
  absl::PrintF("%s\nNot reproduced: the counts differ in %s of %s cells.\n",
               table.ToText(), FormatCount(differing), cells);
  if (const std::string version = manifest["version"]; version != Version()) {
    absl::PrintF("The run was made by bloomlab %s, and this is %s.\n",
                 Printable(version), Version());
  }
  return Exit::kCheckFailed;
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
