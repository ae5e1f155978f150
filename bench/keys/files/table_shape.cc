#include "bloomlab/bench/keys/files/table_shape.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "bloomlab/bench/keys/files/file_form.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

struct HeadRow {
  size_t number;
  size_t width;
  std::vector<std::string> cells;
};

// The first rows that are not blank, under one separator.
struct Reading {
  Dialect dialect;
  std::vector<HeadRow> rows = {};
  size_t num_split = 0;  // Rows of more than one cell.
  size_t median_width = 0;

  bool splits_most() const { return 2 * num_split >= rows.size(); }
};

Reading ReadHead(std::string_view head, bool last, const Dialect& dialect) {
  Reading reading = {dialect};
  std::vector<TableCell> cells;
  std::vector<size_t> widths;
  for (size_t number = 1; number <= kHeadRows || widths.empty(); ++number) {
    if (head.empty() || TakeRow(head, last, dialect, cells) > RowEnd::kFileEnd)
      break;
    if (Width(cells) == 0) continue;
    HeadRow& row = reading.rows.emplace_back(number, Width(cells));
    for (const TableCell& cell : cells) row.cells.emplace_back(cell.text);
    widths.push_back(row.width);
    reading.num_split += cells.size() > 1;
  }
  std::ranges::sort(widths);
  if (!widths.empty()) reading.median_width = widths[widths.size() / 2];
  return reading;
}

// The columns with this name or, failing that, with it in another case or
// between spaces.
std::vector<size_t> ColumnsNamed(const HeadRow& row, const std::string& name) {
  std::vector<size_t> exact;
  std::vector<size_t> loose;
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const auto bare = absl::StripAsciiWhitespace(row.cells[i]);
    if (row.cells[i] == name) exact.push_back(i);
    if (absl::EqualsIgnoreCase(bare, name) || bare == '"' + name + '"') {
      loose.push_back(i);
    }
  }
  return exact.empty() ? loose : exact;
}

// Whether most cells are empty, as where each heads a group of columns.
bool IsSparse(const HeadRow& row) {
  return !row.cells[0].empty() &&
         2 * std::count(row.cells.data(), row.cells.data() + row.width, "") >=
             std::ssize(row.cells);
}

// The row that names the column, and has only titles above it. A title is
// narrower than the header, or sparse, or part of a short block that starts
// with a phrase and ends in a blank row. Any other row above would itself be
// the header, and this one data.
const HeadRow* FindHeader(const Reading& reading, const std::string& name) {
  const HeadRow* header = nullptr;
  for (const HeadRow& row : reading.rows) {
    const auto i = &row - reading.rows.data();
    const auto above = reading.rows | std::views::take(i);
    const bool after_blank = i > 0 && above.back().number + 1 < row.number;
    const auto is_title = [&](const HeadRow& title) {
      return title.width < row.width || IsSparse(title) ||
             (after_blank && i <= 5 && reading.rows[0].width == 1 &&
              (row.width > 1 || reading.rows[0].cells[0].contains(' ')));
    };
    if (ColumnsNamed(row, name).empty() ||
        !std::ranges::all_of(above, is_title) ||
        (i > 0 && row.width > 1 && !reading.splits_most())) {
      continue;
    }
    if (row.width >= reading.median_width) return &row;
    // A spreadsheet pads a title with empty cells, as in `Email,`.
    if (row.width > 1 || row.cells.size() == 1) header = &row;
  }
  return header;
}

TableShape ShapeOf(const Reading& reading, const HeadRow& first, size_t header,
                   size_t key_column) {
  Dialect dialect = reading.dialect;
  dialect.strict = dialect.separator == ',' || dialect.separator == ';';
  dialect.spaced =
      first.width > 1 &&
      std::all_of(&first.cells[1], &first.cells[first.width - 1] + 1,
                  [](const std::string& c) { return c.starts_with(' '); });
  return {dialect, header, first.cells.size(), key_column};
}

bool IsNumber(const std::string& text) {
  double number = 0;
  return absl::SimpleAtod(text, &number);
}

// Whether the column's name is more likely its number in a table that has no
// header, where some cell of the first row happens to hold that number.
bool NameIsData(const Reading& reading, const HeadRow& header, size_t column) {
  size_t number = 0;
  const HeadRow* below = &header + 1;
  return absl::SimpleAtoi(header.cells[column], &number) && number >= 1 &&
         number <= header.width && &header != &reading.rows.back() &&
         column < below->cells.size() && IsNumber(below->cells[column]);
}

absl::Status NoSuchColumn(const std::string& name, const Reading& reading,
                          const std::string& column) {
  const auto is_full = [&](const HeadRow& row) {
    return row.width >= reading.median_width;
  };
  std::vector<std::string> names;
  for (const std::string& cell :
       std::ranges::find_if(reading.rows, is_full)->cells |
           std::views::take(50)) {
    names.push_back(QuoteKey(cell));
  }
  const std::string listed = absl::StrJoin(names, ", ");
  const auto naming = std::ranges::find_if(
      reading.rows,
      [&](const HeadRow& row) { return !ColumnsNamed(row, column).empty(); });
  std::string advice;
  if (IsNumber(column)) {
    advice = ". To choose a column by its number, add --no-header";
  } else if (naming != reading.rows.end()) {
    advice = absl::StrFormat(
        ". If row %d is the header, remove the rows above it or skip them with "
        "--comment",
        naming->number);
  } else if (listed.contains("\\x00")) {
    advice = ". If it is UTF-16, save it as UTF-8";
  } else if (names.size() == 1) {
    advice = ". If that is several, give --separator";
  }
  return BadInput("%s has no column '%s'; the columns are %s%s", name, column,
                  listed, advice);
}

absl::StatusOr<TableShape> ShapeByName(const std::string& name,
                                       const std::vector<Reading>& readings,
                                       const Reading& likeliest,
                                       const std::string& column) {
  const Reading* best = nullptr;
  const HeadRow* header = nullptr;
  for (const Reading& reading : readings) {
    const HeadRow* row = FindHeader(reading, column);
    // Rows with tabs below a lone name are a table below its title, not keys.
    const bool wins_tie =
        reading.dialect.separator == '\t' && reading.splits_most();
    if (row != nullptr &&
        (header == nullptr || row->width + wins_tie > header->width)) {
      best = &reading;
      header = row;
    }
  }
  if (header == nullptr) return NoSuchColumn(name, likeliest, column);
  const std::vector<size_t> columns = ColumnsNamed(*header, column);
  if (NameIsData(*best, *header, columns[0])) {
    return BadInput(
        "%s: row %d holds '%s', but looks like data, not a header. To choose a "
        "column by its number, add --no-header",
        name, header->number, column);
  }
  if (columns.size() > 1) {
    return BadInput("%s: row %d names the column '%s' more than once", name,
                    header->number, column);
  }
  return ShapeOf(*best, *header, header->number, columns[0]);
}

}  // namespace

absl::StatusOr<TableShape> FindTableShape(const std::string& name,
                                          std::string_view head, bool last,
                                          const KeyFormat& format) {
  std::vector<Reading> readings;
  for (const char separator :
       format.separator ? std::string(1, *format.separator) : ",\t;|") {
    readings.push_back(ReadHead(
        head, last, {.separator = separator, .comment = format.comment}));
  }
  const Reading& likeliest =
      *std::ranges::max_element(readings, {}, [](const Reading& reading) {
        return std::pair(reading.num_split, reading.rows.size());
      });
  if (likeliest.rows.empty()) {
    if (!format.column_number) return BadInput("%s has no header row", name);
    return TableShape{likeliest.dialect, 0, 1, *format.column_number - 1};
  }
  if (!format.column_number) {
    return ShapeByName(name, readings, likeliest, format.column);
  }

  const auto num_likeliest =
      std::ranges::count(readings, likeliest.num_split, &Reading::num_split);
  if (likeliest.splits_most() && num_likeliest > 1) {
    return BadInput("%s has more than one possible separator; give --separator",
                    name);
  }
  if (!likeliest.splits_most() && !format.separator) {
    BLOOMLAB_RETURN_IF_ERROR(CheckLinesAreKeys(name, head, format));
  }
  return ShapeOf(likeliest, likeliest.rows.front(), 0,
                 *format.column_number - 1);
}

}  // namespace bloomlab
