// Streams the keys of a file, gzipped or not, in constant memory. It gives
// every key, or an error that names the cause.
//
//   KeyReader reader(*InputFile::Open("urls.txt.gz"), KeyFormat());
//   absl::Status status = reader.ForEachBatch([&](KeyBatch keys) {
//     filter.Insert(keys);
//     return absl::OkStatus();
//   });

#pragma once

#include <functional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "bloomlab/bench/keys/files/input_file.h"
#include "bloomlab/bench/keys/files/key_format.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

class KeyReader {
 public:
  // A batch is never empty, and is valid only during the call.
  using Visitor = std::function<absl::Status(KeyBatch keys)>;

  KeyReader(InputFile file, KeyFormat format)
      : file_(std::move(file)), format_(std::move(format)) {}

  const std::string& name() const { return file_.name(); }
  const KeyFormat& format() const { return format_; }
  KeyKind kind() const { return format_.kind; }

  // Call this first if there will be a second pass: it spools a pipe.
  absl::Status AllowRereading() { return file_.AllowRereading(); }

  // One pass over the keys in their order, duplicates included. Stops at the
  // first error, the visitor's or the file's. An empty file is no error.
  absl::Status ForEachBatch(const Visitor& visit);

 private:
  absl::Status VisitText(const Visitor& visit);
  absl::Status VisitRaw(const Visitor& visit);
  absl::Status VisitBlocks(const Visitor& visit);

  InputFile file_;
  KeyFormat format_;
};

}  // namespace bloomlab
