// Streams the keys of a file, gzipped or not, in constant memory.
//
//   absl::StatusOr<KeyReader> reader = KeyReader::Open("urls.txt.gz");
//   absl::Status status = reader->ForEachBatch([&](KeyBatch keys) {
//     filter.Insert(keys);
//     return absl::OkStatus();
//   });
//
// A line ends at LF, CRLF, CR or the end of the file. Empty lines and a UTF-8
// byte-order mark are skipped; every other byte is part of a key.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/input_file.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

inline constexpr size_t kMaxKeyBytes = size_t{64} << 20;

enum class KeyType : uint8_t {
  kText,    // "text": a line is a byte string.
  kU64,     // "u64": a line is a decimal integer below 2^64.
  kBinary,  // "binary": 8 little-endian bytes are an integer.
};

absl::StatusOr<KeyType> FindKeyType(std::string_view name);

class KeyReader {
 public:
  // A batch is never empty, and is valid only during the call.
  using Visitor = std::function<absl::Status(KeyBatch keys)>;

  // "-" is standard input. No type means text, but a file that looks like a
  // table or like binary data is then refused rather than misread.
  static absl::StatusOr<KeyReader> Open(const std::string& path,
                                        std::optional<KeyType> type = {});

  KeyReader(InputFile file, std::optional<KeyType> type)
      : file_(std::move(file)), type_(type) {}

  const std::string& name() const { return file_.name(); }
  bool has_strings() const {
    return type_.value_or(KeyType::kText) == KeyType::kText;
  }

  // Call this first if there will be a second pass: it spools a pipe.
  absl::Status AllowRereading() { return file_.AllowRereading(); }

  // One pass over the keys in their order, duplicates included. Stops at the
  // first error, the visitor's or the file's. An empty file is no error.
  absl::Status ForEachBatch(const Visitor& visit);

 private:
  InputFile file_;
  std::optional<KeyType> type_;
};

// A key as it can be shown to a user: quoted, escaped and cut short.
std::string QuoteKey(std::string_view key);

}  // namespace bloomlab
