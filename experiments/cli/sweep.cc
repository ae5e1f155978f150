#include "bloomlab/experiments/sweep/sweep.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/run_options.h"
#include "bloomlab/experiments/run/python.h"
#include "bloomlab/experiments/sweep/runner.h"
#include "bloomlab/experiments/sweep/summary.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

absl::Status PrintEstimate(const SweepPlan& plan, const Shard& shard,
                           int max_threads) {
  const std::vector<uint64_t> indices = shard.Indices(plan.cells.size());
  BLOOMLAB_ASSIGN_OR_RETURN(const SweepRunner runner,
                            SweepRunner::Create(plan, indices, max_threads));
  BLOOMLAB_ASSIGN_OR_RETURN(const double seconds, runner.EstimateSeconds());
  absl::PrintF(
      "cells    %s\ntime     about %s\nmemory   at most %s\nthreads  %d\n%s",
      FormatCount(indices.size()), FormatSeconds(seconds),
      FormatBytes(static_cast<double>(runner.PeakBytes())),
      runner.num_threads(), DescribeLeftOut(plan.left_out));
  return absl::OkStatus();
}

// A worker has another working folder.
absl::StatusOr<Arguments> WithAbsolutePaths(Arguments arguments) {
  if (arguments.Has("keys")) {
    BLOOMLAB_ASSIGN_OR_RETURN(arguments.values["keys"], KeysAxis(arguments));
  }
  for (auto& [key, texts] : arguments.values) {
    for (std::string& text : texts) {
      const bool is_path =
          key == "plugin" ||
          (key == "keys" && !FindKeyGenerator(text).ok() && text != "-") ||
          (key == "SUITE" && !IsBuiltInSuite("sweep", text));
      if (is_path && !text.empty()) text = fs::absolute(text);
    }
  }
  return arguments;
}

std::vector<std::string> WorkerArguments(const Arguments& arguments) {
  std::vector<std::string> words = {"sweep"};
  if (arguments.Has("SUITE")) words.push_back(arguments.Text("SUITE"));
  for (const auto& [key, texts] : arguments.values) {
    if (key == "SUITE" || key == "scheduler" || key == "out") continue;
    for (const std::string& text : texts) {
      words.push_back(absl::StrFormat("--%s=%s", key, text));
    }
  }
  if (!arguments.Has("threads")) words.emplace_back("--threads=1");
  return words;
}

absl::StatusOr<CsvTable> RunOnCluster(const Arguments& arguments,
                                      const SweepPlan& plan,
                                      RunFolder& folder) {
  // Enough to keep workers busy, and for a lost one to cost little.
  const uint64_t num_shards = std::clamp<uint64_t>(
      plan.cells.size() / 64, std::min<uint64_t>(plan.cells.size(), 32), 1024);
  const fs::path shards = folder.PathOf("shards");
  std::vector<std::string> command = {
      "cluster",
      absl::StrFormat("--shards=%d", num_shards),
      "--scheduler=" + arguments.Text("scheduler"),
      "--program=" + fs::read_symlink("/proc/self/exe").string(),
      "--out=" + shards.string(),
      "--"};
  for (const std::string& word : WorkerArguments(arguments)) {
    command.push_back(word);
  }
  BLOOMLAB_RETURN_IF_ERROR(RunPython(command));

  std::vector<std::string> parts;
  for (uint64_t i = 1; i <= num_shards; ++i) {
    parts.push_back(shards / std::to_string(i));
  }
  nlohmann::json merged;
  BLOOMLAB_ASSIGN_OR_RETURN(CsvTable results, MergeShards(parts, merged));
  for (const char* key : {"version", "run", "plugins"}) {
    if (merged[key] == folder.manifest()[key]) continue;
    return BadInput(
        "the workers ran another sweep: see '%s' in %s/manifest.json", key,
        parts.front());
  }
  for (const char* key : {"machine", "target", "threads", "merged_shards"}) {
    folder.manifest()[key] = merged[key];
  }
  BLOOMLAB_RETURN_IF_ERROR(folder.Write(kResultsFile, results.ToText()));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  return results;
}

absl::StatusOr<Exit> Sweep(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const RunOptions options,
                            RunOptions::From(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<Shard> asked_shard,
                            arguments.Get("shard", ParseShard));
  const Shard shard = asked_shard.value_or(Shard());
  BLOOMLAB_ASSIGN_OR_RETURN(const Suite suite,
                            LoadSuite("sweep", arguments, SweepKeys()));
  BLOOMLAB_ASSIGN_OR_RETURN(const SweepPlan plan,
                            PlanSweep(suite, *options.target));
  if (arguments.Has("dry-run")) {
    BLOOMLAB_RETURN_IF_ERROR(PrintEstimate(plan, shard, options.max_threads));
    return Exit::kDone;
  }
  const bool on_cluster = arguments.Has("scheduler");
  if (on_cluster && plan.key_files.contains("-")) {
    return BadInput(
        "workers cannot read standard input; put the keys in a file");
  }
  if (!on_cluster) {
    BLOOMLAB_RETURN_IF_ERROR(
        CheckMemory(plan, shard.Indices(plan.cells.size())));
  }

  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            OpenSweepFolder(arguments.Text("out"), suite, plan,
                                            shard, arguments.command_line));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const CsvTable results,
      on_cluster ? RunOnCluster(arguments, plan, folder)
                 : RunSweep(plan, shard, options.max_threads, folder));
  std::cout << SummarizeSweep(results) << DescribeLeftOut(plan.left_out)
            << "Wrote " << folder.PathOf(kResultsFile) << "\n";
  const bool missed_keys = std::any_of(
      results.rows.begin(), results.rows.end(), [](const CsvRow& row) {
        return ResultNumber(row, "false_negatives") > 0;
      });
  return missed_keys ? Exit::kCheckFailed : Exit::kDone;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  if (!arguments.Has("out") && !arguments.Has("dry-run")) {
    return BadInput("--out is required: the folder for the results");
  }
  if (!arguments.Has("scheduler")) return Sweep(arguments);
  if (arguments.Has("shard")) {
    return BadInput("give --shard or --scheduler, not both");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Arguments absolute,
                            WithAbsolutePaths(arguments));
  return Sweep(absolute);
}

}  // namespace

Command SweepCommand() {
  std::vector<Option> options = {
      {"SUITE", "", "A TOML file, or a built-in suite (see `bloomlab list`)"},
      {"--out", "DIR", "The run folder; the same command resumes in it"}};
  for (const Option& option : SweepKeys()) options.push_back(option);
  for (const Option& option : RunOptions::Flags()) options.push_back(option);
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
