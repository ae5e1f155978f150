#include "bloomlab/experiments/text/table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace bloomlab {
namespace {

using Lines = std::vector<std::vector<std::string>>;

// In code points of UTF-8.
size_t Width(const std::string& text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (byte & 0xc0) != 0x80; });
}

bool HoldsNumbers(const Lines& rows, size_t column) {
  return std::all_of(rows.begin() + 1, rows.end(), [&](const auto& row) {
    const size_t first = row[column].find_first_not_of("<>+-~ ");
    return first == std::string::npos ||
           absl::ascii_isdigit(row[column][first]);
  });
}

Lines Aligned(Lines rows) {
  for (size_t column = 0; column < rows.front().size(); ++column) {
    size_t width = 0;
    for (const auto& row : rows) width = std::max(width, Width(row[column]));
    const bool right = HoldsNumbers(rows, column);
    for (auto& row : rows) {
      std::string& cell = row[column];
      cell.insert(right ? 0 : cell.size(), width - Width(cell), ' ');
    }
  }
  return rows;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char byte : text) {
    if (absl::ascii_iscntrl(byte)) {
      absl::StrAppendFormat(&printable, "\\x%02x", byte);
    } else {
      printable += byte;
    }
  }
  return printable;
}

Table::Table(std::vector<std::string> header) : rows_{std::move(header)} {}

void Table::AddRow(std::vector<std::string> row) {
  row.resize(rows_.front().size());
  for (std::string& cell : row) cell = Printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::ToText() const {
  std::string text;
  for (const auto& row : Aligned(rows_)) {
    std::string line = absl::StrJoin(row, "  ");
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + '\n';
  }
  return text;
}

std::string Table::ToMarkdown() const {
  Lines rows = rows_;
  for (auto& row : rows) {
    for (std::string& cell : row) {
      absl::StrReplaceAll({{"\\", "\\\\"},
                           {"|", "\\|"},
                           {"<", "\\<"},
                           {"[", "\\["},
                           {"*", "\\*"},
                           {"`", "\\`"}},
                          &cell);
    }
  }
  rows = Aligned(std::move(rows));
  std::vector<std::string> rule;
  for (const std::string& title : rows.front()) {
    std::string dashes(std::max<size_t>(Width(title), 3), '-');
    if (HoldsNumbers(rows_, rule.size())) dashes.back() = ':';
    rule.push_back(std::move(dashes));
  }
  rows.insert(rows.begin() + 1, std::move(rule));
  std::string text;
  for (const auto& row : rows)
    text += "| " + absl::StrJoin(row, " | ") + " |\n";
  return text;
}

}  // namespace bloomlab
