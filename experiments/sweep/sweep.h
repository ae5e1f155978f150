// A sweep into a run folder, which keeps each cell as soon as it is finished.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/sweep/plan.h"
#include "bloomlab/experiments/sweep/shards.h"

namespace bloomlab {

// Makes the folder, or reopens it if it holds this very sweep.
absl::StatusOr<RunFolder> OpenSweepFolder(
    const std::string& path, const Suite& suite, const SweepPlan& plan,
    const Shard& shard, const std::vector<std::string>& command_line);

// The plan's cells that the rows are of. Fails unless each row is of one, and
// of another than the rest.
absl::StatusOr<std::vector<uint64_t>> IndicesOf(const CsvTable& results,
                                                const SweepPlan& plan);

// Runs the cells of the shard that the folder lacks, and returns all its rows.
absl::StatusOr<CsvTable> RunSweep(const SweepPlan& plan, const Shard& shard,
                                  int max_threads, RunFolder& folder);

}  // namespace bloomlab
