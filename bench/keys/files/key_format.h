#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bloomlab/filters/key_kind.h"

namespace bloomlab {

// Of a line, a table's row, or a value.
inline constexpr size_t kMaxKeyBytes = size_t{64} << 20;
// Files that were joined have one at the start of each part.
inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// How a file holds its keys.
struct KeyFormat {
  enum Form : uint8_t {
    kLines,
    kTable,
    kRaw,  // Numbers as their bytes.
    // Strings in blocks: a count n, n + 1 offsets, and the bytes. The numbers
    // have 8 bytes, and the first offset is 0.
    kBlocks,
  };

  Form form = kLines;
  KeyKind kind = KeyKind::kStrings;
  // The user gave the kind, which overrules guesses at what the lines are.
  bool kind_is_stated = false;
  std::string comment = {};  // Lines that start with this are skipped.

  // Of a table: the column's name in the header, or else its number from 1.
  std::string column = {};
  std::optional<size_t> column_number = {};
  // Detected if absent. A space stands for any run of spaces and tabs.
  std::optional<char> separator = {};
};

}  // namespace bloomlab
