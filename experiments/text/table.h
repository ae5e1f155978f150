// A table for a terminal or a pull request.
//
//   Table table({"layout", "F"});
//   table.AddRow({"classic", FormatFpr(fpr)});
//   std::cout << table.ToText();
//
// Columns of numbers are aligned to the right.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bloomlab {

// The text with its control characters as \xNN, which no terminal obeys.
std::string Printable(std::string_view text);

class Table {
 public:
  explicit Table(std::vector<std::string> header);

  // A short row is padded with empty cells.
  void AddRow(std::vector<std::string> row);

  std::string ToText() const;
  std::string ToMarkdown() const;

 private:
  std::vector<std::vector<std::string>> rows_;  // The header first.
};

}  // namespace bloomlab
