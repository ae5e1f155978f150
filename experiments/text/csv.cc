#include "bloomlab/experiments/text/csv.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/run/files.h"

namespace bloomlab {
namespace {

bool NeedsApostrophe(const std::string& text) {
  double number = 0;
  return text.find_first_of("=+-@\t\r'") == 0 && text != "-" &&
         !(text[0] == '-' && absl::SimpleAtod(text, &number));
}

std::string Field(std::string text) {
  if (NeedsApostrophe(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\r\n\t") == std::string::npos) return text;
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

std::vector<CsvRow> SplitRows(std::string_view text) {
  std::vector<CsvRow> rows;
  CsvRow row;
  std::string field;
  bool quoted = false;
  char previous = 0;
  for (const char byte : text) {
    if (byte == '"') {
      if (!quoted && previous == '"') field += '"';
      quoted = !quoted;
    } else if (quoted || (byte != ',' && byte != '\n' && byte != '\r')) {
      field += byte;
    } else if (byte == ',' || !row.empty() || !field.empty()) {
      if (field.starts_with('\'')) field.erase(0, 1);
      row.push_back(std::exchange(field, {}));
      if (byte != ',') rows.push_back(std::exchange(row, {}));
    }
    previous = byte;
  }
  return rows;
}

}  // namespace

std::string CsvLine(const CsvRow& row) {
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) line += ',';
    line += Field(row[i]);
  }
  return line + '\n';
}

absl::StatusOr<size_t> CsvTable::Column(std::string_view name) const {
  const auto found = std::find(header.begin(), header.end(), name);
  if (found == header.end()) return BadInput("no column '%s'", name);
  return found - header.begin();
}

std::string CsvTable::ToText() const {
  std::string text = CsvLine(header);
  for (const CsvRow& row : rows) text += CsvLine(row);
  return text;
}

absl::StatusOr<CsvTable> ParseCsv(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<CsvRow> rows = SplitRows(text);
  if (rows.empty()) return BadInput("the table has no header");
  for (size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].size() != rows.front().size()) {
      return BadInput("row %d has %d fields, but the header has %d", i + 1,
                      rows[i].size(), rows.front().size());
    }
  }
  CsvTable table = {.header = std::move(rows.front())};
  rows.erase(rows.begin());
  table.rows = std::move(rows);
  return table;
}

absl::StatusOr<CsvTable> ReadCsv(const std::string& path) {
  BLOOMLAB_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  absl::StatusOr<CsvTable> table = ParseCsv(text);
  if (!table.ok()) return WithContext(path, table.status());
  return table;
}

}  // namespace bloomlab
