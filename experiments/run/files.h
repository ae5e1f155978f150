// Whole small files, with errors that name the file and the cause.

#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bloomlab {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// "cannot <action> <path>: <errno's text>"
absl::Status FileError(std::string_view action, std::string_view path);

absl::StatusOr<std::string> ReadFile(const std::string& path,
                                     size_t max_bytes = size_t{1} << 32);

}  // namespace bloomlab
