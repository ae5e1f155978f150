#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/bench/keys/files/table_shape.h"
#include "bloomlab/bench/keys/files/text_parser.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

class TableParser final : public TextParser {
 public:
  TableParser(std::string name, KeyFormat format)
      : name_(std::move(name)), format_(std::move(format)) {}

  absl::StatusOr<Parsed> Parse(std::string_view text, bool last) override {
    if (!shape_) {
      const size_t num_lines = std::max(std::ranges::count(text, '\n'),
                                        std::ranges::count(text, '\r'));
      if (!last && num_lines <= kHeadRows && text.size() < kMaxKeyBytes / 8) {
        return Parsed{};
      }
      BLOOMLAB_ASSIGN_OR_RETURN(shape_,
                                FindTableShape(name_, text, last, format_));
      trusts_quotes_ = shape_->dialect.strict;
    }
    keys_.clear();
    rows_of_keys_.clear();
    unquoted_.clear();
    std::string_view rest = text;
    while (!rest.empty()) {
      const bool is_data = rows_taken_ >= shape_->header_row;
      Dialect dialect = shape_->dialect;
      dialect.strict &= is_data;
      const char* const start = rest.data();
      const RowEnd end = TakeRow(rest, last, dialect, cells_);
      if (end == RowEnd::kNeedsMore) break;
      ++rows_taken_;
      if (!is_data && end != RowEnd::kStrayQuote) continue;
      if (const absl::Status fault = AddKey({start, rest.data()}, end);
          !fault.ok()) {
        return InRow(rows_taken_, fault);
      }
    }
    return Parsed{keys_, text.size() - rest.size()};
  }

  absl::Status Locate(size_t key, const absl::Status& fault) const override {
    return InRow(rows_of_keys_[key], fault);
  }

 private:
  absl::Status InRow(uint64_t row, const absl::Status& fault) const {
    return WithContext(absl::StrFormat("%s, row %d", name_, row), fault);
  }

  // Whether the row's lines are whole rows if its quotes are ordinary
  // characters, as with `a<TAB>"5 inch` above `b<TAB>7"`.
  bool QuotesHideRows(std::string_view row) {
    const char separator = shape_->dialect.separator;
    if (trusts_quotes_ || separator == ' ') return false;
    bool hides_separator = false;
    for (const auto& [text, quoted] : cells_) {
      trusts_quotes_ |= quoted && text.contains('"');
      hides_separator |= quoted && text.contains(separator);
    }
    if (trusts_quotes_ || !hides_separator) return false;
    const std::vector<std::string> lines = absl::StrSplit(
        std::string(row), absl::ByAnyChar("\r\n"), absl::SkipEmpty());
    return std::ranges::all_of(lines, [&](const std::string& line) {
      return std::cmp_equal(std::ranges::count(line, separator) + 1,
                            shape_->num_columns);
    });
  }

  absl::Status CheckCells(std::string_view row, RowEnd end) {
    const auto& [dialect, header_row, num_columns, key_column] = *shape_;
    if (QuotesHideRows(row)) {
      return BadInput(
          "its quotes may enclose one cell or be part of several; save the "
          "table as CSV, or pipe the column in through `cut`");
    }
    // Words may follow the columns, as a host's aliases do.
    const bool has_tail = dialect.separator == ' ' && header_row == 0;
    if (!has_tail && cells_.size() > num_columns &&
        Width(cells_) > num_columns) {
      return BadInput(
          "it has more cells than the %s; quote the cells that hold %s, or "
          "give --separator",
          header_row > 0 ? "header" : "first row",
          QuoteKey({&dialect.separator, 1}));
    }
    const bool is_cut =
        !has_tail && end == RowEnd::kFileEnd && cells_.size() < num_columns;
    if ((cells_.size() <= key_column || is_cut) && Width(cells_) > 0) {
      return BadInput(
          "%s has too few cells; mend it, skip it with --comment, or give "
          "--separator",
          QuoteKey(row.substr(0, row.find_first_of("\r\n"))));
    }
    return absl::OkStatus();
  }

  absl::Status AddKey(std::string_view row, RowEnd end) {
    if (end == RowEnd::kStrayQuote) {
      return BadInput(
          "a cell starts with a quote, but does not end with one. The file may "
          "be cut short; if not, quote the cell and double its own quotes");
    }
    BLOOMLAB_RETURN_IF_ERROR(CheckCells(row, end));
    if (cells_.size() <= shape_->key_column) return absl::OkStatus();
    auto [key, quoted] = cells_[shape_->key_column];
    if (key.empty() || (!quoted && Width(cells_) == 0 && cells_.size() == 1 &&
                        shape_->num_columns > 1)) {
      return absl::OkStatus();
    }
    if (quoted && (key.contains('\n') || key.contains('\r'))) {
      return BadInput("the key holds a line break; is a quote missing?");
    }
    // A spreadsheet's legacy encodings would give keys that match nothing.
    uint8_t all_bits = 0;
    for (const char byte : key) all_bits |= byte;
    if (all_bits >= 0x80 && Utf8Prefix(key) != key) {
      return BadInput("the key is not UTF-8; save the table as 'CSV UTF-8'");
    }
    if (quoted && key.contains('"')) {
      key = unquoted_.emplace_back(
          absl::StrReplaceAll(std::string(key), {{"\"\"", "\""}}));
    }
    keys_.push_back(key);
    rows_of_keys_.push_back(rows_taken_);
    return absl::OkStatus();
  }

  std::string name_;
  KeyFormat format_;
  std::optional<TableShape> shape_;
  // In CSV, or once a doubled quote has shown that the writer quotes cells.
  bool trusts_quotes_ = false;
  uint64_t rows_taken_ = 0;
  std::vector<TableCell> cells_;
  std::vector<std::string_view> keys_;
  std::vector<uint64_t> rows_of_keys_;
  std::deque<std::string> unquoted_;  // The keys that had doubled quotes.
};

}  // namespace

std::unique_ptr<TextParser> MakeTableParser(const std::string& name,
                                            const KeyFormat& format) {
  return std::make_unique<TableParser>(name, format);
}

}  // namespace bloomlab
