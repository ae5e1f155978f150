#include "bloomlab/experiments/sweep/sweep.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "bloomlab/bench/machine.h"
#include "bloomlab/experiments/sweep/runner.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

// Adds rows to a table on disk, and leaves no part of a row when it fails.
class Appender {
 public:
  explicit Appender(std::string path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ab")) {
    if (file_) std::setbuf(file_.get(), nullptr);
  }

  absl::Status Add(const CsvRow& row) {
    if (!file_) return FileError("write", path_);
    const std::string line = CsvLine(row);
    const size_t written =
        std::fwrite(line.data(), 1, line.size(), file_.get());
    if (written == line.size()) return absl::OkStatus();
    const absl::Status error = FileError("write", path_);
    std::error_code ignored;  // A reader drops the cut row anyway.
    fs::resize_file(path_, fs::file_size(path_, ignored) - written, ignored);
    return BadInput(
        "%s; the finished cells are kept, and the same command resumes",
        error.message());
  }

 private:
  std::string path_;
  File file_;
};

absl::StatusOr<CsvTable> FinishedRows(const RunFolder& folder) {
  if (!fs::exists(folder.PathOf(kResultsFile)))
    return CsvTable{ResultColumns()};
  BLOOMLAB_ASSIGN_OR_RETURN(CsvTable results, ReadResults(folder.PathOf("")));
  SortByCell(results);
  return results;
}

}  // namespace

absl::StatusOr<RunFolder> OpenSweepFolder(
    const std::string& path, const Suite& suite, const SweepPlan& plan,
    const Shard& shard, const std::vector<std::string>& command_line) {
  nlohmann::json run = SuiteToJson(suite);
  run["key_files"] = plan.key_files;
  run["shard"] = shard.ToString();
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            RunFolder::Open(path, "sweep", run, command_line));

  const Target& target = *plan.cells.front().cell.target;
  nlohmann::json& manifest = folder.manifest();
  manifest["cells"] = shard.Indices(plan.cells.size()).size();
  manifest["tolerance"] = kTolerance;
  manifest["target"] = target.name;
  manifest["machine"] = DescribeMachine(target);
  manifest["left_out"] = nlohmann::json::array();
  for (const auto& [reason, points] : plan.left_out) {
    manifest["left_out"].push_back({{"reason", reason}, {"points", points}});
  }
  for (const auto& [name, checksum] : plan.key_files) {
    if (name != "-") manifest["key_paths"][name] = fs::absolute(name).string();
  }
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());
  return folder;
}

absl::StatusOr<std::vector<uint64_t>> IndicesOf(const CsvTable& results,
                                                const SweepPlan& plan) {
  std::vector<uint64_t> indices;
  std::vector<bool> seen(plan.cells.size());
  for (const CsvRow& row : results.rows) {
    const std::string& text = ResultField(row, "cell");
    const uint64_t index = ParseCount(text).value_or(seen.size());
    if (index >= seen.size() || seen[index] ||
        !IsRowOf(row, plan.cells[index].cell)) {
      return BadInput("cell %s is repeated, or is not one of this run", text);
    }
    seen[index] = true;
    indices.push_back(index);
  }
  return indices;
}

absl::StatusOr<CsvTable> RunSweep(const SweepPlan& plan, const Shard& shard,
                                  int max_threads, RunFolder& folder) {
  BLOOMLAB_ASSIGN_OR_RETURN(CsvTable results, FinishedRows(folder));
  const absl::StatusOr<std::vector<uint64_t>> done = IndicesOf(results, plan);
  if (!done.ok())
    return WithContext(folder.PathOf(kResultsFile), done.status());
  const std::vector<uint64_t> all = shard.Indices(plan.cells.size());
  std::vector<uint64_t> missing;
  std::set_difference(all.begin(), all.end(), done->begin(), done->end(),
                      std::back_inserter(missing));
  if (!done->empty()) {
    std::cerr << "Resuming: " << FormatCount(done->size()) << " of "
              << FormatCount(all.size()) << " cells are already done\n";
  }

  BLOOMLAB_ASSIGN_OR_RETURN(const SweepRunner runner,
                            SweepRunner::Create(plan, missing, max_threads));
  if (runner.num_threads() < max_threads) {
    std::cerr << "Memory limits the threads to " << runner.num_threads()
              << "\n";
  }
  folder.manifest()["threads"] = runner.num_threads();
  BLOOMLAB_RETURN_IF_ERROR(folder.Write(kResultsFile, results.ToText()));
  Appender appender(folder.PathOf(kResultsFile));
  BLOOMLAB_RETURN_IF_ERROR(runner.Run([&](CsvRow row) {
    return appender.Add(results.rows.emplace_back(std::move(row)));
  }));

  SortByCell(results);
  BLOOMLAB_RETURN_IF_ERROR(folder.Write(kResultsFile, results.ToText()));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  return results;
}

}  // namespace bloomlab
