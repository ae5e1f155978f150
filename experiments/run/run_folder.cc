#include "bloomlab/experiments/run/run_folder.h"

#include <sys/file.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "bloomlab/bench/build_info.h"
#include "bloomlab/experiments/run/plugins.h"
#include "bloomlab/filters/file_io.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int kFormat = 1;
constexpr char kManifest[] = "manifest.json";

// File names need not be UTF-8, but JSON must be.
std::string Dump(const json& value) {
  return value.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

std::string Now() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &utc));
  return text.data();
}

// Hidden files, what a crash left of a manifest, and runs of their own, such as
// shards, do not count.
bool HoldsFiles(const std::string& path) {
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    if (std::error_code error; !name.starts_with('.') &&
                               !name.starts_with(kManifest) &&
                               !fs::exists(entry.path() / kManifest, error)) {
      return true;
    }
  }
  return false;
}

absl::Status CheckSameRun(const std::string& path, const json& wanted) {
  if (!fs::exists(fs::path(path) / kManifest)) {
    if (!HoldsFiles(path)) return absl::OkStatus();
    return BadInput("%s holds files that are not a run; choose another --out",
                    path);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const json found, ReadManifest(path));
  for (const char* key : {"kind", "version", "run", "plugins"}) {
    const json changes = json::diff(found.value(key, json::object()),
                                    json::parse(Dump(wanted[key])));
    if (changes.empty()) continue;
    return BadInput(
        "%s holds a different run (see %s%s in its manifest); choose another "
        "--out, or remove the folder",
        path, key, changes[0]["path"].get<std::string>());
  }
  return absl::OkStatus();
}

}  // namespace

std::string Version() { return kBuildInfo.version; }

absl::StatusOr<json> ReadManifest(const std::string& folder) {
  const std::string path = fs::path(folder) / kManifest;
  BLOOMLAB_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  json manifest = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (manifest.is_object() && manifest["format"].is_number() &&
      manifest["format"] > kFormat) {
    return BadInput("%s is from a newer bloomlab", path);
  }
  if (!manifest.is_object() || manifest["format"] != kFormat ||
      !manifest["kind"].is_string() || !manifest["version"].is_string() ||
      !manifest["status"].is_string() || !manifest["run"].is_object()) {
    return BadInput("%s is damaged, or not a bloomlab manifest", path);
  }
  return manifest;
}

absl::StatusOr<RunFolder> RunFolder::Open(
    const std::string& path, std::string_view kind, const json& run,
    const std::vector<std::string>& command_line) {
  return Open(path, json{{"format", kFormat},
                         {"kind", kind},
                         {"version", Version()},

                         {"command", command_line},
                         {"created", Now()},
                         {"plugins", PluginFingerprints()},
                         {"run", run}});
}

absl::StatusOr<RunFolder> RunFolder::Open(const std::string& path,
                                          const json& manifest) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    return BadInput("cannot make the folder '%s': %s", path, error.message());
  }
  File lock(std::fopen(path.c_str(), "re"));
  if (!lock) return FileError("open", path);
  // Some network file systems have no locks, which is no reason to stop.
  if (flock(fileno(lock.get()), LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    return BadInput("another run is writing to %s", path);
  }
  RunFolder folder(path, std::move(lock));
  folder.manifest() = manifest;
  folder.manifest()["status"] = "running";
  BLOOMLAB_RETURN_IF_ERROR(CheckSameRun(path, folder.manifest()));
  BLOOMLAB_RETURN_IF_ERROR(folder.Save());
  return folder;
}

RunFolder::RunFolder(std::string path, File lock)
    : path_(std::move(path)),
      lock_(std::move(lock)),
      manifest_(std::make_unique<json>()) {}
RunFolder::RunFolder(RunFolder&&) noexcept = default;
RunFolder::~RunFolder() = default;

std::string RunFolder::PathOf(std::string_view file) const {
  return fs::path(path_) / file;
}

absl::Status RunFolder::Write(std::string_view file,
                              std::string_view contents) const {
  return WriteFile(PathOf(file), {contents}, IfExists::kReplace);
}

absl::Status RunFolder::Save() const {
  return Write(kManifest, Dump(*manifest_));
}

absl::Status RunFolder::Finish() {
  manifest()["status"] = "complete";
  return Save();
}

}  // namespace bloomlab
