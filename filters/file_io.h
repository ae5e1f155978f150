// Files that are written whole or not at all, and opened with a clear reason
// when they cannot be.

#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace bloomlab {

enum class IfExists : uint8_t { kFail, kReplace };

// Says ahead of a long job whether WriteFile would be refused. The code is
// kAlreadyExists where kReplace would help.
absl::Status CheckWritable(const std::filesystem::path& path,
                           IfExists if_exists);

// Writes the parts to a file beside `path`, syncs it and renames it, so that a
// reader, a crash or a full disk meets either the old file or the new one, and
// SIGINT, SIGTERM or SIGHUP leaves no draft. A pipe or a device is written
// directly.
absl::Status WriteFile(const std::filesystem::path& path,
                       std::initializer_list<std::string_view> parts,
                       IfExists if_exists);

absl::StatusOr<std::ifstream> OpenForReading(const std::filesystem::path& path);

// A regular file's bytes through mmap, for as long as the pointer is held.
absl::StatusOr<std::shared_ptr<const std::string_view>> MapFile(
    const std::filesystem::path& path);

}  // namespace bloomlab
