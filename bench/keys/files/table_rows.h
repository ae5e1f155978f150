// Splits the rows of a CSV, a TSV or the like into cells.
//
// Quotes follow RFC 4180. But many programs write TSV with no quoting, where a
// cell may start with a quote of its own, as in `"5 inch`. So except in CSV, a
// quote that does not close at the end of a cell is an ordinary character.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace bloomlab {

struct Dialect {
  char separator = ',';  // A space stands for any run of spaces and tabs.
  bool spaced = false;   // Spaces follow each separator, as in `id, url`.
  bool strict = false;   // A stray quote at the start of a cell is a fault.
  std::string_view comment = {};
};

struct TableCell {
  std::string_view text;  // Without its outer quotes.
  bool quoted = false;    // If so, quotes in the text are doubled.
};

enum class RowEnd : uint8_t { kLineEnd, kFileEnd, kNeedsMore, kStrayQuote };

// Takes a row off the front of `text`, unless it needs more text or has a stray
// quote. A comment has no cells. If `last`, the text ends where the file does.
RowEnd TakeRow(std::string_view& text, bool last, const Dialect& dialect,
               std::vector<TableCell>& cells);

// The number of cells up to the last that is not blank.
size_t Width(const std::vector<TableCell>& cells);

}  // namespace bloomlab
