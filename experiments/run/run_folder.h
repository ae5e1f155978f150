// The folder of one run: manifest.json and the tables.
//
//   BLOOMLAB_ASSIGN_OR_RETURN(
//       RunFolder folder, RunFolder::Open(out, "bench", run, command_line));
//   folder.manifest()["machine"] = ...;
//   BLOOMLAB_RETURN_IF_ERROR(folder.WriteTable(kTimingsFile, rows));
//   BLOOMLAB_RETURN_IF_ERROR(folder.Finish());
//
// Format 2 is written, and formats 1 and 2 are read.

#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/files.h"
#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

inline constexpr char kResultsFile[] = "results.csv";
inline constexpr char kTimingsFile[] = "timings.csv";

// Of this program.
std::string Version();

// With U+FFFD for each byte that is not UTF-8, as format 1 stored names.
std::string AsUtf8(const std::string& text);

// A manifest, checked to have `format`, `kind`, `version`, `status` and `run`,
// and the right type in every field that a command reads.
absl::StatusOr<nlohmann::json> ReadManifest(const std::string& folder);

// A table of the run, with today's names for its hashes. Fails if the run is
// complete and the table is not.
absl::StatusOr<Rows> ReadTable(const std::string& folder,
                               const nlohmann::json& manifest,
                               const std::string& file,
                               std::span<const Column> columns);

class RunFolder {
 public:
  // Makes or reopens the folder, and keeps other processes out of it. `run` is
  // an object of all that decides the results. Refuses a folder that holds
  // another format, kind, version or `run`, or other files without a manifest.
  static absl::StatusOr<RunFolder> Open(
      const std::string& path, std::string_view kind, const nlohmann::json& run,
      const std::vector<std::string>& command_line);

  // The same for a run whose manifest has been read from elsewhere.
  static absl::StatusOr<RunFolder> Open(const std::string& path,
                                        const nlohmann::json& manifest);

  RunFolder(RunFolder&&) noexcept;
  ~RunFolder();

  std::string PathOf(std::string_view file) const;
  // Replaces a file atomically.
  absl::Status Write(std::string_view file, std::string_view contents) const;
  // The same for a table, whose number of rows goes into the manifest. Its
  // header is `columns`, and then any others that the rows have.
  absl::Status WriteTable(const std::string& file, const Rows& rows,
                          std::span<const Column> columns = {});

  // Keys added here are written by the next Save or Finish.
  nlohmann::json& manifest() { return *manifest_; }
  absl::Status Save() const;
  // Saves with the status "complete" in place of "running".
  absl::Status Finish();

 private:
  RunFolder(std::string path, File lock);

  std::string path_;
  File lock_;
  std::unique_ptr<nlohmann::json> manifest_;
};

}  // namespace bloomlab
