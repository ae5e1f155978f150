#include "bloomlab/experiments/run/run_folder.h"

#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <format>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "absl/strings/escaping.h"
#include "bloomlab/bench/build_info.h"
#include "bloomlab/experiments/run/plugins.h"
#include "bloomlab/experiments/text/csv.h"
#include "bloomlab/filters/file_io.h"
#include "bloomlab/hashing/hash.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int kFormat = 2;
constexpr char kManifest[] = "manifest.json";

// File names need not be UTF-8, but JSON must be. Such a string is stored as
// U+FFFD followed by its C escapes.
constexpr std::string_view kEscaped = "\xef\xbf\xbd";

std::string Escape(const std::string& text) {
  if (AsUtf8(text) == text && !text.starts_with(kEscaped)) return text;
  return std::string(kEscaped) + absl::CHexEscape(text);
}

std::string Unescape(const std::string& text) {
  std::string bytes;
  return text.starts_with(kEscaped) &&
                 absl::CUnescape(text.substr(kEscaped.size()), &bytes)
             ? bytes
             : text;
}

json MapStrings(const json& value, std::string (*map)(const std::string&)) {
  if (value.is_string()) return map(value.get<std::string>());
  if (!value.is_structured()) return value;
  json mapped(value.type());
  for (const auto& [key, item] : value.items()) {
    (value.is_array() ? mapped.emplace_back() : mapped[map(key)]) =
        MapStrings(item, map);
  }
  return mapped;
}

// A hidden file, what a crash left of a manifest, or a run of its own (a
// shard).
bool IsHarmless(const fs::path& entry) {
  const std::string name = entry.filename();
  std::error_code error;
  return name.starts_with('.') || name.starts_with(kManifest) ||
         fs::exists(entry / kManifest, error);
}

absl::Status CheckSameRun(const std::string& path, const json& wanted) {
  if (!fs::exists(fs::path(path) / kManifest)) {
    if (std::ranges::all_of(fs::directory_iterator(path), IsHarmless))
      return absl::OkStatus();
    return BadInput("%s holds files that are not a run; choose another --out",
                    path);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const json found, ReadManifest(path));
  for (const char* key : {"kind", "format", "version", "run", "plugins"}) {
    const json changes =
        json::diff(found.value(key, json()), wanted.value(key, json()));
    if (changes.empty()) continue;
    return BadInput(
        "%s holds a different run (see %s%s in its manifest); choose another "
        "--out, or remove the folder",
        path, key, changes[0]["path"].get<std::string>());
  }
  return absl::OkStatus();
}

// The first field that is missing or of the wrong type, or null.
const char* DamagedField(const json& manifest) {
  using enum json::value_t;
  for (const char* required : {"format", "kind", "version", "status", "run"}) {
    if (!manifest.contains(required)) return required;
  }
  constexpr std::pair<const char*, json::value_t> kTypes[] = {
      {"format", number_unsigned},
      {"cells", number_unsigned},
      {"kind", string},
      {"version", string},
      {"status", string},
      {"command", array},
      {"run", object},
      {"plugins", object},
      {"machine", object},
      {"tables", object},
      {"key_paths", object}};
  for (const auto& [name, type] : kTypes) {
    if (manifest.contains(name) && manifest[name].type() != type) return name;
  }
  return manifest["format"] == 0 ? "format" : nullptr;
}

// The rows that a complete run is known to have written. Format 1 has no
// `tables`, but counts a sweep's cells, and names a benchmark's timed rows.
size_t RowsWritten(const fs::path& folder, const json& manifest,
                   const std::string& file) {
  const json rows = manifest.value("tables", json::object())
                        .value(file, manifest.value("cells", json()));
  if (rows.is_number_unsigned()) return rows;
  if (manifest["kind"] != "bench" || manifest.contains("peers")) return 0;
  const json timed = json::parse(
      ReadFile(folder / "benchmark.json").value_or(""), nullptr, false);
  std::set<std::string> names;
  for (const json& entry :
       timed.contains("benchmarks") ? timed["benchmarks"] : json()) {
    const std::string name =
        entry.contains("run_name") ? entry["run_name"].dump() : "";
    if (name.contains("/hit_rate:")) names.insert(name);
  }
  return names.size();
}

}  // namespace

std::string Version() { return kBuildInfo.version; }

std::string AsUtf8(const std::string& text) {
  return json::parse(
      json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

absl::StatusOr<json> ReadManifest(const std::string& folder) {
  const std::string path = fs::path(folder) / kManifest;
  BLOOMLAB_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  constexpr int kMaxDepth = 32;  // Copying a value recurses.
  const json manifest = json::parse(
      text, [](int depth, auto&&...) { return depth < kMaxDepth; },
      /*allow_exceptions=*/false);
  if (manifest.contains("format") && manifest["format"].is_number() &&
      manifest["format"] > kFormat) {
    return BadInput("%s is from a newer bloomlab", path);
  }
  if (const char* field = DamagedField(manifest)) {
    return BadInput("%s is damaged, or not a bloomlab manifest: see its '%s'",
                    path, field);
  }
  return manifest["format"] == 1 ? manifest : MapStrings(manifest, Unescape);
}

absl::StatusOr<Rows> ReadTable(const std::string& folder, const json& manifest,
                               const std::string& file,
                               std::span<const Column> columns) {
  const std::string path = fs::path(folder) / file;
  BLOOMLAB_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  absl::StatusOr<Rows> rows = ParseCsv(text, columns);
  if (!rows.ok()) return WithContext(path, rows.status());
  if (manifest["status"] == "complete") {
    const size_t written = RowsWritten(folder, manifest, file);
    if (rows->size() < written ||
        !(text.ends_with('\n') || text.ends_with('\r'))) {
      return BadInput(
          "%s is cut short: it has only %d whole rows of %s", path,
          rows->size(),
          written > rows->size() ? std::to_string(written) : "more");
    }
  }
  if (manifest["format"] == 1) {
    for (Row& row : *rows) row.Set("hash", HashOfVersion1(row["hash"].text()));
  }
  return rows;
}

absl::StatusOr<RunFolder> RunFolder::Open(
    const std::string& path, std::string_view kind, const json& run,
    const std::vector<std::string>& command_line) {
  const auto now = std::chrono::floor<std::chrono::seconds>(
      std::chrono::system_clock::now());
  return Open(path, json{{"format", kFormat},
                         {"kind", kind},
                         {"version", Version()},
                         {"command", command_line},
                         {"created", std::format("{:%FT%TZ}", now)},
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

absl::Status RunFolder::WriteTable(const std::string& file, const Rows& rows,
                                   std::span<const Column> columns) {
  manifest()["tables"][file] = rows.size();
  return Write(file, ToCsv(rows, columns));
}

absl::Status RunFolder::Save() const {
  return Write(kManifest, MapStrings(*manifest_, Escape).dump(2) + '\n');
}

absl::Status RunFolder::Finish() {
  manifest()["status"] = "complete";
  return Save();
}

}  // namespace bloomlab
