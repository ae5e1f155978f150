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

namespace bloomlab {

class InputFile {
 public:
  // "-" is standard input. Raw integers may start like gzip by chance, so with
  // `may_be_raw`, a regular file that is not named .gz and does not begin to
  // unpack is taken as it is.
  static absl::StatusOr<InputFile> Open(const std::string& path,
                                        bool may_be_raw = false);

  // An empty file in $TMPDIR that vanishes with this object, to be filled
  // through descriptor(). `name` stands for it in messages.
  static absl::StatusOr<InputFile> Temporary(std::string name);

  const std::string& name() const { return name_; }
  int descriptor() const { return fileno(file_.get()); }

  // Up to the first 1 KiB, unpacked. Empty for a temporary file.
  const std::string& preview() const { return preview_; }

  // Copies a pipe to a temporary file, so that Start() works more than once.
  absl::Status AllowRereading();
  // Makes descriptor() a regular file of the unpacked bytes, for another
  // process to read.
  absl::Status Unpack();

  // Makes later passes start after the first `num_bytes` of a temporary file.
  void Skip(size_t num_bytes) { head_end_ = static_cast<int64_t>(num_bytes); }

  // Begins a pass over the bytes.
  absl::Status Start();
  // Fills `buffer`, or less of it at the end of the file, and says how much.
  // Gzip data must be whole members and nothing else.
  absl::StatusOr<size_t> Read(std::span<char> buffer);

 private:
  struct Inflater;
  struct Close {
    void operator()(std::FILE* file) const;
    void operator()(Inflater* inflater) const;
  };

  InputFile(std::FILE* file, std::string name);

  absl::StatusOr<size_t> ReadPacked(std::span<char> buffer);
  absl::Status MoveToTemporary(bool unpack);

  std::unique_ptr<std::FILE, Close> file_;
  std::string name_;
  std::string head_;      // Read once by Open(), since a pipe cannot rewind.
  size_t head_read_ = 0;  // In this pass.
  int64_t head_end_ = 0;  // Its offset in the file; negative for a pipe.
  bool ended_ = false;
  std::string preview_;
  std::unique_ptr<Inflater, Close> inflater_;  // Null unless gzipped.
};

}  // namespace bloomlab
