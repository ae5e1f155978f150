// A sweep split among processes, and put together again.

#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

// Every count-th cell, from the one with the given number.
struct Shard {
  uint64_t number = 1;  // From 1.
  uint64_t count = 1;

  std::string ToString() const;
  std::vector<uint64_t> Indices(uint64_t num_cells) const;
};

// "3/8"
absl::StatusOr<Shard> ParseShard(std::string_view text);

// The manifest of a sweep, checked to have a shard that parses.
absl::StatusOr<nlohmann::json> ReadSweepManifest(const std::string& folder);
Shard ShardOf(const nlohmann::json& manifest);

// The rows of the folders, which must be all the finished shards of one run.
// `manifest` becomes that of the whole.
absl::StatusOr<Rows> MergeShards(const std::vector<std::string>& folders,
                                 nlohmann::json& manifest);

}  // namespace bloomlab
