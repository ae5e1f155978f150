#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/sweep/sweep_folder.h"

namespace bloomlab {
namespace {

using nlohmann::json;

Shard ShardOf(const json& manifest) {
  return *ParseShard(manifest["run"]["shard"].get<std::string>());
}

// All that shards of one run have in common.
json SharedPart(json manifest) {
  manifest["run"]["shard"] = ShardOf(manifest).count;
  return {manifest["format"], manifest["version"], manifest["run"],
          manifest["plugins"]};
}

// The rows of the folders, which must be all the finished shards of one run.
absl::StatusOr<Rows> JoinShards(const std::vector<std::string>& folders,
                                const json& first) {
  Rows joined;
  std::map<uint64_t, std::string> seen;
  for (const std::string& folder : folders) {
    BLOOMLAB_ASSIGN_OR_RETURN(const json part, ReadSweepManifest(folder));
    if (SharedPart(part) != SharedPart(first)) {
      return BadInput("%s and %s are not shards of one run", folders.front(),
                      folder);
    }
    const auto [other, added] = seen.emplace(ShardOf(part).number, folder);
    if (!added) {
      return BadInput("%s and %s are both shard %s", other->second, folder,
                      ShardOf(part).ToString());
    }
    if (part["status"] != "complete")
      return BadInput("%s is not finished; run its command again", folder);
    BLOOMLAB_ASSIGN_OR_RETURN(
        Rows rows, ReadTable(folder, part, kResultsFile, ResultColumns()));
    if (part["cells"] != rows.size())
      return BadInput("%s has more rows than cells", folder);
    joined.append_range(rows | std::views::as_rvalue);
  }
  Shard missing = {1, ShardOf(first).count};
  while (seen.contains(missing.number)) ++missing.number;
  if (missing.number > missing.count) return joined;
  return BadInput("shard %s is missing, and %d in all", missing.ToString(),
                  missing.count - seen.size());
}

// The command that would have made the whole run in one go.
std::vector<std::string> WholeCommand(const json& shard_command,
                                      const std::string& out) {
  std::vector<std::string> words;
  bool is_value = false;
  for (const json& item : shard_command) {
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
  const std::vector<std::string>& folders = arguments.Texts("SHARD");
  BLOOMLAB_ASSIGN_OR_RETURN(json merged, ReadSweepManifest(folders.front()));
  BLOOMLAB_ASSIGN_OR_RETURN(Rows results, JoinShards(folders, merged));
  SortByCell(results);
  merged["run"]["shard"] = Shard().ToString();
  merged["cells"] = results.size();
  merged["merged_shards"] = folders.size();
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
