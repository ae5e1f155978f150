// Finds the keys in a text file, chunk after chunk.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/key_format.h"

namespace bloomlab {

class TextParser {
 public:
  struct Parsed {
    std::span<const std::string_view> keys;  // Valid until the next call.
    size_t num_bytes = 0;  // The next call's text starts with what follows.
  };

  virtual ~TextParser() = default;

  // Takes the whole lines or rows at the start of `text`. If `last`, the text
  // reaches the end of the file.
  virtual absl::StatusOr<Parsed> Parse(std::string_view text, bool last) = 0;

  // Says where a key of the last call was: "ids.txt, line 7: " and `fault`.
  virtual absl::Status Locate(size_t key, const absl::Status& fault) const = 0;
};

// A line ends at LF, CRLF, CR or the end of the file. Empty lines and a UTF-8
// byte-order mark are skipped; every other byte is part of a key.
std::unique_ptr<TextParser> MakeLineParser(const std::string& name,
                                           const KeyFormat& format);

// A cell is a key exactly as it stands. Empty cells are skipped.
std::unique_ptr<TextParser> MakeTableParser(const std::string& name,
                                            const KeyFormat& format);

}  // namespace bloomlab
