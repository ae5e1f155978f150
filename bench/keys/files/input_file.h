// The bytes of a file or a pipe, unpacked on the way if they are gzipped.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

struct gzFile_s;

namespace bloomlab {

class InputFile {
 public:
  static constexpr char kStandardInput[] = "standard input";  // Its name().

  // "-" is standard input.
  static absl::StatusOr<InputFile> Open(const std::string& path);

  // An empty file in $TMPDIR that vanishes with this object, to be filled
  // through descriptor(). `name` stands for it in messages.
  static absl::StatusOr<InputFile> Temporary(std::string name);

  const std::string& name() const { return name_; }
  int descriptor() const { return fileno(file_.get()); }

  // Copies a pipe to a temporary file, so that Start() works more than once.
  absl::Status AllowRereading();

  // Begins a pass over the bytes. With `unpack`, gzip is recognised by its
  // first two bytes.
  absl::Status Start(bool unpack);

  // Fills `buffer`, or less of it at the end of the file, and says how much.
  absl::StatusOr<size_t> Read(std::span<char> buffer);

 private:
  struct Close {
    void operator()(std::FILE* file) const;
    void operator()(gzFile_s* stream) const;
  };

  InputFile(std::FILE* file, std::string name);

  absl::StatusOr<size_t> ReadPlain(std::span<char> buffer);

  std::unique_ptr<std::FILE, Close> file_;
  std::unique_ptr<gzFile_s, Close> unpacker_;
  std::string name_;
  int64_t start_offset_;  // Negative for a pipe.
};

}  // namespace bloomlab
