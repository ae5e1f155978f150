#include "bloomlab/experiments/sweep/sweep_folder.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "bloomlab/bench/machine.h"
#include "bloomlab/experiments/run/plugins.h"
#include "bloomlab/experiments/sweep/runner.h"
#include "bloomlab/experiments/text/csv.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ByName = std::map<std::string, std::string>;

// Leaves no part of the line behind when it fails.
absl::Status Append(const std::string& line, std::FILE* file,
                    const std::string& path) {
  const size_t written = std::fwrite(line.data(), 1, line.size(), file);
  if (written == line.size()) return absl::OkStatus();
  const absl::Status error = FileError("write", path);
  std::error_code ignored;  // A reader drops the cut row anyway.
  fs::resize_file(path, fs::file_size(path, ignored) - written, ignored);
  return BadInput(
      "%s; the finished cells are kept, and the same command resumes",
      error.message());
}

// Format 1 stored names as they were typed. This spells out what they meant.
absl::Status UpgradeGrid(const json& manifest, Settings& grid) {
  std::map<std::string, std::string> all = {
      {"layout",
       "classic,partitioned,block512,block64,split256,split512,sector512"},
      {"hash",
       "xxh3,xxh64,murmur3,wyhash,foldmul,aes,fnv1a,crc32,multiply-shift,"
       "tabulation,std,absl,division,division-small,carter-wegman"},
      {"scheme", "remix,seeded,double,enhanced"}};
  for (const Hash* hash : Hashes()) {
    if (manifest["plugins"].contains(hash->name))
      all["hash"] += "," + hash->name;
  }
  for (const auto& [axis, names] : all) {
    BLOOMLAB_ASSIGN_OR_RETURN(const auto given, grid.GetAll(axis));
    if (std::ranges::contains(given, "all")) grid.values[axis] = {names};
  }
  grid.values.insert({{"layout", {"classic"}}, {"hash", {"xxh3"}}});
  BLOOMLAB_ASSIGN_OR_RETURN(grid.values["hash"], grid.GetAll("hash"));
  for (std::string& hash : grid.values["hash"]) hash = HashOfVersion1(hash);
  UpgradeKeySettings(grid);
  if (manifest["run"]["key_files"].empty()) {  // Generators ignored these.
    for (const Option& flag : KeyFlags()) grid.values.erase(flag.key());
  }
  return absl::OkStatus();
}

// Each key file where it was, or else where its name leads from here. Format 1
// has the bytes of a name that is not UTF-8 only in its rows.
ByName KeyPaths(const json& manifest, const Rows& results) {
  std::set<std::string> names;
  for (const Row& row : results) names.insert(row["keys"].text());
  ByName paths;
  for (const auto& [stored, absolute] : manifest["key_paths"].items()) {
    const auto raw = std::ranges::find(names, stored, AsUtf8);
    const bool lossy = manifest["format"] == 1 && raw != names.end();
    const fs::path name = lossy ? *raw : stored;
    fs::path path = absolute.is_string() ? absolute.get<std::string>() : "";
    std::error_code error;
    paths[stored] =
        fs::exists(path.replace_filename(name.filename()), error) ? path : name;
  }
  return paths;
}

absl::Status CheckSame(const json& recorded, const ByName& now,
                       std::string_view what) {
  for (const auto& [name, checksum] : recorded.items()) {
    if (now.contains(name) && checksum == now.at(name)) continue;
    return BadInput("the %s %s is missing or has changed: its checksum was %s",
                    what, name, checksum.dump());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RunFolder> OpenSweepFolder(
    const std::string& path, Suite suite, const Sweep& sweep,
    const Shard& shard, const std::vector<std::string>& command_line) {
  for (Settings& grid : suite.grids)
    BLOOMLAB_RETURN_IF_ERROR(SpellOutNames(grid));
  json run = SuiteToJson(suite);
  run["key_files"] = sweep.keys.checksums();
  run["shard"] = shard.ToString();
  BLOOMLAB_ASSIGN_OR_RETURN(RunFolder folder,
                            RunFolder::Open(path, "sweep", run, command_line));

  const Target& target = *sweep.cells.front().cell.target;
  json& manifest = folder.manifest();
  manifest["cells"] = shard.Indices(sweep.cells.size()).size();
  manifest["tolerance"] = kTolerance;
  manifest["target"] = target.name;
  manifest["machine"] = DescribeMachine(target);
  manifest["left_out"] = json::array();
  for (const auto& [reason, points] : sweep.left_out) {
    manifest["left_out"].push_back({{"reason", reason}, {"points", points}});
  }
  for (const auto& [name, checksum] : sweep.keys.checksums()) {
    if (name != "-") manifest["key_paths"][name] = fs::absolute(name).string();
  }
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());
  return folder;
}

absl::StatusOr<Rows> RunSweep(const Sweep& sweep, const Shard& shard,
                              int max_threads, RunFolder& folder) {
  const std::string path = folder.PathOf(kResultsFile);
  Rows results;
  if (fs::exists(path)) {
    BLOOMLAB_ASSIGN_OR_RETURN(
        results, ReadTable(folder.PathOf(""), folder.manifest(), kResultsFile,
                           ResultColumns()));
  }
  SortByCell(results);
  const absl::StatusOr<std::vector<uint64_t>> done = IndicesOf(results, sweep);
  if (!done.ok()) return WithContext(path, done.status());
  const std::vector<uint64_t> all = shard.Indices(sweep.cells.size());
  std::vector<uint64_t> missing;
  std::ranges::set_difference(all, *done, std::back_inserter(missing));
  if (!done->empty()) {
    absl::FPrintF(stderr, "Resuming: %s of %s cells are already done\n",
                  FormatCount(done->size()), FormatCount(all.size()));
  }

  const SweepRunner runner(sweep, missing, max_threads);
  if (runner.num_threads() < max_threads) {
    absl::FPrintF(stderr, "Memory limits the threads to %d\n",
                  runner.num_threads());
  }
  folder.manifest()["threads"] = runner.num_threads();
  BLOOMLAB_RETURN_IF_ERROR(
      folder.WriteTable(kResultsFile, results, ResultColumns()));
  const std::vector<std::string> header = CsvHeader(results, ResultColumns());
  const File file(std::fopen(path.c_str(), "ab"));
  if (!file) return FileError("write", path);
  std::setbuf(file.get(), nullptr);
  BLOOMLAB_RETURN_IF_ERROR(runner.Run([&](Row row) {
    return Append(CsvLine(results.emplace_back(std::move(row)), header),
                  file.get(), path);
  }));

  SortByCell(results);
  BLOOMLAB_RETURN_IF_ERROR(
      folder.WriteTable(kResultsFile, results, ResultColumns()));
  BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
  return results;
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

absl::StatusOr<Sweep> StoredSweep(json manifest, const Rows& results,
                                  const Target& target) {
  for (json* optional : {&manifest["plugins"], &manifest["key_paths"],
                         &manifest["run"]["key_files"]}) {
    if (optional->is_null()) *optional = json::object();
  }
  BLOOMLAB_RETURN_IF_ERROR(
      CheckSame(manifest["plugins"], PluginFingerprints(), "--plugin"));
  BLOOMLAB_ASSIGN_OR_RETURN(Suite suite, SuiteFromJson(manifest["run"]));
  if (manifest["format"] == 1) {
    for (Settings& grid : suite.grids)
      BLOOMLAB_RETURN_IF_ERROR(UpgradeGrid(manifest, grid));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(
      Sweep sweep,
      ExpandSweep(suite, target, KeyCache(KeyPaths(manifest, results))));
  BLOOMLAB_RETURN_IF_ERROR(CheckSame(manifest["run"]["key_files"],
                                     sweep.keys.checksums(), "key file"));
  return sweep;
}

absl::StatusOr<std::vector<uint64_t>> IndicesOf(const Rows& results,
                                                const Sweep& sweep) {
  std::vector<uint64_t> indices;
  std::vector<bool> seen(sweep.cells.size());
  for (const Row& row : results) {
    const uint64_t index = indices.emplace_back(row["cell"].count());
    if (index >= seen.size() || seen[index] ||
        !IsRowOf(row, sweep.cells[index].cell)) {
      return BadInput("cell %d is repeated, or is not one of this run", index);
    }
    seen[index] = true;
  }
  return indices;
}

}  // namespace bloomlab
