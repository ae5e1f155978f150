#include "bloomlab/bench/keys/files/table_rows.h"

#include <algorithm>

#include "bloomlab/bench/keys/files/key_format.h"

namespace bloomlab {
namespace {

// The quote that closes a cell whose text starts at `next`, or `end`.
const char* FindClosingQuote(const char* next, const char* end) {
  for (;; next += 2) {
    next = std::find(next, end, '"');
    if (end - next < 2 || next[1] != '"') return next;
  }
}

}  // namespace

RowEnd TakeRow(std::string_view& text, bool last, const Dialect& dialect,
               std::vector<TableCell>& cells) {
  const bool by_blanks = dialect.separator == ' ';
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto skip = [&](auto is_skipped) {
    next = std::find_if_not(next, end, is_skipped);
  };
  const auto in_line = [](char c) { return c != '\n' && c != '\r'; };
  const auto in_cell = [separator = dialect.separator, by_blanks](char c) {
    return c != separator && c != '\n' && c != '\r' &&
           !(by_blanks && c == '\t');
  };
  const auto is_space = [&](char c) {
    return c == ' ' || (by_blanks && c == '\t');
  };

  cells.clear();
  if (text.starts_with(kByteOrderMark)) next += kByteOrderMark.size();
  for (;; ++next) {
    if (by_blanks || (dialect.spaced && !cells.empty())) skip(is_space);
    if (!dialect.comment.empty() && (by_blanks || cells.empty()) &&
        std::string_view(next, end).starts_with(dialect.comment)) {
      skip(in_line);
      break;
    }
    const char* const start = next;
    bool quoted = next != end && *next == '"';
    if (quoted) {
      const char* const quote = FindClosingQuote(start + 1, end);
      if (quote == end && !last && text.size() < kMaxKeyBytes / 2) {
        return RowEnd::kNeedsMore;
      }
      next = quote == end ? end : quote + 1;
      if (!by_blanks) skip(is_space);
      quoted = quote != end && (next == end || !in_cell(*next));
      // A quote still open on a last line without its end shows a cut.
      const bool is_cut = quote == end && std::all_of(start, end, in_line);
      if (!quoted && (dialect.strict || is_cut)) return RowEnd::kStrayQuote;
      if (quoted) cells.push_back({{start + 1, quote}, true});
    }
    if (!quoted) {
      next = std::find_if_not(start, end, in_cell);
      cells.push_back({{start, next}});
    }
    if (next == end || !in_line(*next)) break;
  }
  // A CR at the end of the text may be half of a CRLF.
  if (!last && (next == end || (*next == '\r' && next + 1 == end))) {
    return RowEnd::kNeedsMore;
  }
  text = {next, end};
  if (text.empty()) return RowEnd::kFileEnd;
  text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return RowEnd::kLineEnd;
}

size_t Width(const std::vector<TableCell>& cells) {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].text.find_first_not_of(" \t") ==
                          std::string_view::npos) {
    --width;
  }
  return width;
}

}  // namespace bloomlab
