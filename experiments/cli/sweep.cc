#include <algorithm>
#include <filesystem>
#include <iostream>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/run_options.h"
#include "bloomlab/experiments/run/python.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/sweep/runner.h"
#include "bloomlab/experiments/sweep/sweep_folder.h"

namespace bloomlab {
namespace {

absl::StatusOr<Exit> PrintEstimate(const Sweep& sweep,
                                   const std::vector<uint64_t>& indices,
                                   int max_threads) {
  const SweepRunner runner(sweep, indices, max_threads);
  BLOOMLAB_ASSIGN_OR_RETURN(const double seconds, runner.EstimateSeconds());
  absl::PrintF(
      "cells    %s\ntime     about %s\nmemory   at most %s\nthreads  %d\n%s",
      FormatCount(indices.size()), FormatSeconds(seconds),
      FormatBytes(static_cast<double>(runner.PeakBytes())),
      runner.num_threads(), DescribeLeftOut(sweep.left_out));
  return Exit::kDone;
}

// Becomes the Python driver, which has Dask's workers run this command with
// --shard, and then merges their folders.
absl::Status ExecClusterDriver(Arguments arguments, const Sweep& sweep) {
  std::cout << DescribeLeftOut(sweep.left_out) << std::flush;
  std::vector<std::string> words = {
      "cluster",
      absl::StrFormat("--cells=%d", sweep.cells.size()),
      "--scheduler=" + arguments.Text("scheduler"),
      "--program=" + std::filesystem::read_symlink("/proc/self/exe").string(),
      "--out=" + arguments.Text("out"),
      "--",
      "sweep"};
  words.append_range(arguments.Texts("SUITE"));
  arguments.values.insert({"threads", {"1"}});
  for (const auto& [key, texts] : arguments.values) {
    if (key == "SUITE" || key == "scheduler" || key == "out") continue;
    for (const std::string& text : texts)
      words.push_back(absl::StrFormat("--%s=%s", key, text));
  }
  return ExecPython(words);
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const bool on_cluster = arguments.Has("scheduler");
  if (!arguments.Has("out") && !arguments.Has("dry-run")) {
    return BadInput("--out is required: the folder for the results");
  }
  if (on_cluster && arguments.Has("shard"))
    return BadInput("give --shard or --scheduler, not both");
  BLOOMLAB_ASSIGN_OR_RETURN(const RunOptions options,
                            RunOptions::From(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const Shard shard,
                            ParseShard(arguments.Text("shard", "1/1")));
  BLOOMLAB_ASSIGN_OR_RETURN(const Suite suite,
                            LoadSuite("sweep", arguments, SweepKeys()));
  BLOOMLAB_ASSIGN_OR_RETURN(const Sweep sweep,
                            ExpandSweep(suite, *options.target));
  const std::vector<uint64_t> indices = shard.Indices(sweep.cells.size());
  if (!on_cluster) BLOOMLAB_RETURN_IF_ERROR(CheckMemory(sweep, indices));
  if (arguments.Has("dry-run"))
    return PrintEstimate(sweep, indices, options.max_threads);
  if (on_cluster && sweep.keys.checksums().contains("-")) {
    return BadInput(
        "workers cannot read standard input; put the keys in a file");
  }

  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            OpenSweepFolder(arguments.Text("out"), suite, sweep,
                                            shard, arguments.command_line));
  if (on_cluster) return ExecClusterDriver(arguments, sweep);
  BLOOMLAB_ASSIGN_OR_RETURN(
      const Rows results, RunSweep(sweep, shard, options.max_threads, folder));
  std::cout << SummarizeSweep(results) << DescribeLeftOut(sweep.left_out)
            << "Wrote " << folder.PathOf(kResultsFile) << "\n";
  const bool missed_keys = std::ranges::any_of(results, [](const Row& row) {
    return row["false_negatives"].count() > 0;
  });
  return missed_keys ? Exit::kCheckFailed : Exit::kDone;
}

}  // namespace

Command SweepCommand() {
  std::vector<Option> options = {
      {"SUITE", "", "A TOML file, or a built-in suite (see `bloomlab list`)"},
      {"--out", "DIR", "The run folder; the same command resumes in it"}};
  options.append_range(SweepKeys());
  options.append_range(RunOptions::Flags());
  options.insert(
      options.end(),
      {{"--dry-run", "", "Print the cells, time and memory, and stop",
        Option::kFlag},
       {"--shard", "I/N", "Run only the I-th of N parts, for `bloomlab merge`"},
       {"--scheduler", "ADDRESS",
        "Run on the workers of this Dask scheduler"}});
  return {
      .name = "sweep",
      .summary = "Measure F against theory over a grid",
      .example =
          "bloomlab sweep --n 100k --bits-per-key 6,10 --k 1..12 --out runs/k\n"
          "bloomlab sweep --keys urls.txt --n 50k --fpr 1% --hash all --out "
          "runs/urls\n"
          "bloomlab sweep pitfalls --out runs/pitfalls",
      .options = options,
      .run = Run};
}

}  // namespace bloomlab
