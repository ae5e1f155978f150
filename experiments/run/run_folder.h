// The folder of one run: manifest.json and the tables.
//
//   BLOOMLAB_ASSIGN_OR_RETURN(
//       RunFolder folder, RunFolder::Open(out, "bench", run, command_line));
//   folder.manifest()["machine"] = ...;
//   BLOOMLAB_RETURN_IF_ERROR(folder.Write("timings.csv", table.ToText()));
//   BLOOMLAB_RETURN_IF_ERROR(folder.Finish());

#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/files.h"

namespace bloomlab {

// Of this program.
std::string Version();

// A manifest, checked to have this program's `format`, the strings `kind`,
// `version` and `status`, and the object `run`.
absl::StatusOr<nlohmann::json> ReadManifest(const std::string& folder);

class RunFolder {
 public:
  // Makes or reopens the folder, and keeps other processes out of it. `run` is
  // an object of all that decides the results. Refuses a folder that holds
  // another kind, version or `run`, or other files without a manifest.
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
