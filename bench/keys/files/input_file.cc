#include "bloomlab/bench/keys/files/input_file.h"

#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr size_t kChunkBytes = size_t{64} << 10;
constexpr size_t kPreviewBytes = 1024;

absl::Status SystemError(const char* action, const std::string& name) {
  return BadInput("cannot %s %s: %s", action, name, std::strerror(errno));
}

}  // namespace

// zlib's gzread() will not do: it ignores whatever follows a member, and misses
// a cut that falls on the end of its buffer.
struct InputFile::Inflater : z_stream {
  Inflater() : z_stream() {
    constexpr int kGzipOnly = 16 + MAX_WBITS;
    if (inflateInit2(this, kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() { inflateEnd(this); }

  void SetInput(std::span<char> bytes) {
    next_in = reinterpret_cast<Bytef*>(bytes.data());
    avail_in = bytes.size();
  }
  void SetOutput(std::span<char> bytes) {
    next_out = reinterpret_cast<Bytef*>(bytes.data());
    avail_out = bytes.size();
  }

  std::array<char, kChunkBytes> input;
  bool between_members = false;
};

void InputFile::Close::operator()(std::FILE* file) const {
  if (file != stdin) (void)std::fclose(file);
}

void InputFile::Close::operator()(Inflater* inflater) const { delete inflater; }

InputFile::InputFile(std::FILE* file, std::string name)
    : file_(file), name_(std::move(name)) {}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path,
                                          bool may_be_raw) {
  std::FILE* const opened = path == "-" ? stdin : fopen(path.c_str(), "rb");
  if (opened == nullptr) return SystemError("open", path);
  InputFile file(opened, path == "-" ? "standard input" : path);
  std::string head(kPreviewBytes * 4, '\0');
  BLOOMLAB_ASSIGN_OR_RETURN(const size_t size, file.ReadPacked(head));
  file.head_ = head.substr(0, size);
  file.head_end_ = lseek(file.descriptor(), 0, SEEK_CUR);
  file.preview_ = file.head_.substr(0, kPreviewBytes);
  if (!file.head_.starts_with("\x1f\x8b")) return file;

  Inflater trial;
  std::string preview(kPreviewBytes, '\0');
  trial.SetInput(file.head_);
  trial.SetOutput(preview);
  const int result = inflate(&trial, Z_NO_FLUSH);
  const bool unpacks =
      result == Z_STREAM_END || (result == Z_OK && trial.total_out > 0);
  if (unpacks || !may_be_raw || file.head_end_ < 0 || path.ends_with(".gz")) {
    file.inflater_.reset(new Inflater);
    file.preview_ = preview.substr(0, trial.total_out);
  }
  return file;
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
  return head_end_ < 0 ? MoveToTemporary(/*unpack=*/false) : absl::OkStatus();
}

absl::Status InputFile::Unpack() {
  if (!inflater_ && std::cmp_equal(head_end_, head_.size())) {
    return absl::OkStatus();
  }
  return MoveToTemporary(/*unpack=*/true);
}

absl::Status InputFile::MoveToTemporary(bool unpack) {
  BLOOMLAB_ASSIGN_OR_RETURN(InputFile copy, Temporary(name_));
  BLOOMLAB_RETURN_IF_ERROR(Start());
  std::string chunk(kChunkBytes, '\0');
  for (size_t size = chunk.size(); size == chunk.size();) {
    BLOOMLAB_ASSIGN_OR_RETURN(size, unpack ? Read(chunk) : ReadPacked(chunk));
    if (std::fwrite(chunk.data(), 1, size, copy.file_.get()) != size ||
        std::fflush(copy.file_.get()) != 0) {
      return SystemError("keep in $TMPDIR a copy of", name_);
    }
  }
  if (!unpack) copy.inflater_ = std::move(inflater_);
  copy.preview_ = preview_;
  *this = std::move(copy);
  return absl::OkStatus();
}

absl::Status InputFile::Start() {
  head_read_ = 0;
  if (inflater_) inflater_.reset(new Inflater);
  if (head_end_ >= 0 && lseek(descriptor(), head_end_, SEEK_SET) < 0) {
    return SystemError("rewind", name_);
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> InputFile::Read(std::span<char> buffer) {
  if (!inflater_) return ReadPacked(buffer);
  Inflater& stream = *inflater_;
  stream.SetOutput(buffer);
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) {
      BLOOMLAB_ASSIGN_OR_RETURN(const size_t size, ReadPacked(stream.input));
      if (size == 0 && stream.between_members) break;
      stream.SetInput(std::span(stream.input).first(size));
    }
    const int result = inflate(&stream, Z_NO_FLUSH);
    stream.between_members = result == Z_STREAM_END;
    if (stream.between_members) {
      inflateReset(&stream);
    } else if (result != Z_OK) {
      return BadInput("%s: the gzip data is %s", name_,
                      result == Z_BUF_ERROR
                          ? "cut short"
                          : "damaged, or followed by data that is not gzip");
    }
  }
  return buffer.size() - stream.avail_out;
}

absl::StatusOr<size_t> InputFile::ReadPacked(std::span<char> buffer) {
  size_t size = head_.copy(buffer.data(), buffer.size(), head_read_);
  head_read_ += size;
  // A terminal reports its end once, so a second read would wait.
  while (size < buffer.size() && !(head_end_ < 0 && ended_)) {
    const ssize_t count =
        read(descriptor(), buffer.data() + size, buffer.size() - size);
    if (count < 0 && errno == EISDIR) {
      return BadInput("%s is a folder, not a key file", name_);
    }
    if (count < 0) return SystemError("read", name_);
    ended_ = count == 0;
    if (ended_) break;
    size += count;
  }
  return size;
}

}  // namespace bloomlab
