#include <iostream>
#include <nlohmann/json.hpp>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/sweep/shards.h"
#include "bloomlab/experiments/sweep/summary.h"

namespace bloomlab {
namespace {

// The command that would have made the whole run in one go.
std::vector<std::string> WholeCommand(const nlohmann::json& shard_command,
                                      const std::string& out) {
  std::vector<std::string> words;
  bool is_value = false;
  for (const nlohmann::json& item : shard_command) {
    const std::string word = item.is_string() ? item.get<std::string>() : "";
    const std::string option = word.substr(0, word.find('='));
    const bool dropped = option == "--shard" || option == "--out";
    if (!dropped && !is_value) words.push_back(word);
    is_value = dropped && option == word;
  }
  words.insert(words.end(), {"--out", out});
  return words;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string out = arguments.Text("out");
  nlohmann::json merged;
  BLOOMLAB_ASSIGN_OR_RETURN(const Rows results,
                            MergeShards(arguments.Texts("SHARD"), merged));
  merged["command"] = WholeCommand(merged["command"], out);
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder, RunFolder::Open(out, merged));
  BLOOMLAB_RETURN_IF_ERROR(
      folder.WriteTable(kResultsFile, results, ResultColumns()));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  std::cout << SummarizeSweep(results) << "Wrote "
            << folder.PathOf(kResultsFile) << "\n";
  return Exit::kDone;
}

}  // namespace

Command MergeCommand() {
  return {.name = "merge",
          .summary = "Join the shards of a sweep into one run",
          .example = "bloomlab merge runs/big/shard-* --out runs/big",
          .options = {{"SHARD", "", "The run folder of every shard",
                       Option::kList, /*required=*/true},
                      {"--out", "DIR", "The folder of the whole run",
                       Option::kValue, /*required=*/true}},
          .run = Run};
}

}  // namespace bloomlab
