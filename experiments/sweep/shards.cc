#include "bloomlab/experiments/sweep/shards.h"

#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/sweep/results.h"

namespace bloomlab {
namespace {

using nlohmann::json;

// All that shards of one run have in common.
json Identity(json manifest) {
  manifest["run"]["shard"] = ShardOf(manifest).count;
  return {manifest["format"], manifest["version"], manifest["run"],
          manifest["plugins"]};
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

absl::StatusOr<json> ReadSweepManifest(const std::string& folder) {
  BLOOMLAB_ASSIGN_OR_RETURN(json manifest, ReadManifest(folder));
  if (manifest["kind"] != "sweep") {
    return BadInput(
        "%s holds a %s run, not a sweep; timings never repeat exactly, so run "
        "its command again and use `bloomlab diff`",
        folder, manifest["kind"].get<std::string>());
  }
  const json& shard = manifest["run"]["shard"];
  if (!shard.is_string() || !ParseShard(shard.get<std::string>()).ok() ||
      !manifest["cells"].is_number_unsigned()) {
    return BadInput("the manifest of %s is damaged", folder);
  }
  return manifest;
}

Shard ShardOf(const json& manifest) {
  return *ParseShard(manifest["run"]["shard"].get<std::string>());
}

absl::StatusOr<Rows> MergeShards(const std::vector<std::string>& folders,
                                 json& manifest) {
  BLOOMLAB_ASSIGN_OR_RETURN(manifest, ReadSweepManifest(folders.front()));
  const json identity = Identity(manifest);
  Rows merged;
  std::map<uint64_t, std::string> seen;
  for (const std::string& folder : folders) {
    BLOOMLAB_ASSIGN_OR_RETURN(const json part, ReadSweepManifest(folder));
    if (Identity(part) != identity) {
      return BadInput("%s and %s are not shards of one run", folders.front(),
                      folder);
    }
    const auto [other, added] = seen.emplace(ShardOf(part).number, folder);
    if (!added) {
      return BadInput("%s and %s are both shard %s", other->second, folder,
                      ShardOf(part).ToString());
    }
    if (part["status"] != "complete") {
      return BadInput("%s is not finished; run its command again", folder);
    }
    BLOOMLAB_ASSIGN_OR_RETURN(
        Rows rows, ReadTable(folder, part, kResultsFile, ResultColumns()));
    if (part["cells"] != rows.size())
      return BadInput("%s has more rows than cells", folder);
    merged.append_range(rows | std::views::as_rvalue);
  }
  for (Shard shard = {1, ShardOf(manifest).count}; shard.number <= shard.count;
       ++shard.number) {
    if (!seen.contains(shard.number)) {
      return BadInput("shard %s is missing, and %d in all", shard.ToString(),
                      shard.count - seen.size());
    }
  }
  SortByCell(merged);
  manifest["run"]["shard"] = Shard().ToString();
  manifest["cells"] = merged.size();
  manifest["merged_shards"] = seen.size();
  return merged;
}

}  // namespace bloomlab
