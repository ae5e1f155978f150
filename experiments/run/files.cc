#include "bloomlab/experiments/run/files.h"

#include <array>
#include <cerrno>
#include <system_error>

#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

absl::Status FileError(std::string_view action, std::string_view path) {
  return BadInput("cannot %s %s: %s", action, path,
                  std::generic_category().message(errno));
}

absl::StatusOr<std::string> ReadFile(const std::string& path,
                                     size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return FileError("read", path);
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (std::feof(file.get()) == 0) {
    contents.append(chunk.data(),
                    std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) return FileError("read", path);
    if (contents.size() > max_bytes) {
      return BadInput("%s is larger than %s", path,
                      FormatBytes(static_cast<double>(max_bytes)));
    }
  }
  return contents;
}

}  // namespace bloomlab
