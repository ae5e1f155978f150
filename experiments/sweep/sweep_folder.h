// A sweep into a run folder, which keeps each cell as soon as it is finished.

#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/sweep/cells.h"

namespace bloomlab {

// Makes the folder, or reopens it if it holds this very sweep.
absl::StatusOr<RunFolder> OpenSweepFolder(
    const std::string& path, Suite suite, const Sweep& sweep,
    const Shard& shard, const std::vector<std::string>& command_line);

// Runs the cells of the shard that the folder lacks, and returns all its rows.
// Requires cells that pass CheckMemory.
absl::StatusOr<Rows> RunSweep(const Sweep& sweep, const Shard& shard,
                              int max_threads, RunFolder& folder);

// Checked to be that of a sweep, with a number of cells and a valid shard.
absl::StatusOr<nlohmann::json> ReadSweepManifest(const std::string& folder);

// The sweep that a manifest of any format describes, and whose rows these are.
// Fails if its key files or plug-ins have changed.
absl::StatusOr<Sweep> StoredSweep(nlohmann::json manifest, const Rows& results,
                                  const Target& target);

// The cells that the rows are of. Fails unless each row has a cell of its own.
absl::StatusOr<std::vector<uint64_t>> IndicesOf(const Rows& results,
                                                const Sweep& sweep);

}  // namespace bloomlab
