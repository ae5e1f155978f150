#include "bloomlab/bench/keys/files/input_file.h"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr size_t kChunkBytes = size_t{64} << 10;

absl::Status SystemError(const char* action, const std::string& name) {
  return BadInput("cannot %s %s: %s", action, name, std::strerror(errno));
}

}  // namespace

void InputFile::Close::operator()(std::FILE* file) const {
  if (file != stdin) (void)std::fclose(file);
}

void InputFile::Close::operator()(gzFile_s* stream) const { gzclose(stream); }

InputFile::InputFile(std::FILE* file, std::string name)
    : file_(file),
      name_(std::move(name)),
      start_offset_(lseek(descriptor(), 0, SEEK_CUR)) {}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  if (path == "-") return InputFile(stdin, kStandardInput);
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    return BadInput("%s is a folder, not a key file", path);
  }
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return SystemError("open", path);
  return InputFile(file, path);
}

absl::StatusOr<InputFile> InputFile::Temporary(std::string name) {
  std::error_code error;
  std::string path =
      std::filesystem::temp_directory_path(error) / "bloomlab-XXXXXX";
  if (error) return BadInput("cannot use $TMPDIR: %s", error.message());
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) return SystemError("create", path);
  unlink(path.c_str());
  return InputFile(fdopen(descriptor, "w+b"), std::move(name));
}

absl::Status InputFile::AllowRereading() {
  if (start_offset_ >= 0) return absl::OkStatus();
  BLOOMLAB_ASSIGN_OR_RETURN(InputFile copy, Temporary(name_));
  std::vector<char> chunk(kChunkBytes);
  for (size_t size = chunk.size(); size == chunk.size();) {
    BLOOMLAB_ASSIGN_OR_RETURN(size, ReadPlain(chunk));
    if (std::fwrite(chunk.data(), 1, size, copy.file_.get()) != size ||
        std::fflush(copy.file_.get()) != 0) {
      return SystemError("keep in $TMPDIR a copy of", name_);
    }
  }
  *this = std::move(copy);
  return absl::OkStatus();
}

absl::Status InputFile::Start(bool unpack) {
  unpacker_.reset();
  if (start_offset_ >= 0 && lseek(descriptor(), start_offset_, SEEK_SET) < 0) {
    return SystemError("rewind", name_);
  }
  if (!unpack) return absl::OkStatus();
  unpacker_.reset(gzdopen(dup(descriptor()), "rb"));
  if (!unpacker_) return SystemError("read", name_);
  gzbuffer(unpacker_.get(), kChunkBytes);
  return absl::OkStatus();
}

absl::StatusOr<size_t> InputFile::Read(std::span<char> buffer) {
  if (!unpacker_) return ReadPlain(buffer);
  const size_t size = gzfread(buffer.data(), 1, buffer.size(), unpacker_.get());
  int error = Z_OK;
  gzerror(unpacker_.get(), &error);
  if (error == Z_OK) return size;
  if (error == Z_ERRNO) return SystemError("read", name_);
  return BadInput("%s: the gzip data is %s", name_,
                  error == Z_BUF_ERROR ? "cut short" : "damaged");
}

absl::StatusOr<size_t> InputFile::ReadPlain(std::span<char> buffer) {
  size_t size = 0;
  while (size < buffer.size()) {
    const ssize_t count =
        read(descriptor(), buffer.data() + size, buffer.size() - size);
    if (count < 0) return SystemError("read", name_);
    if (count == 0) break;
    size += count;
  }
  return size;
}

}  // namespace bloomlab
