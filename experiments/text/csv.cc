#include "bloomlab/experiments/text/csv.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <ranges>
#include <set>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

using Texts = std::vector<std::string>;

// Appends the field and a comma.
void AddField(std::string text, std::string& line) {
  if (double number = 0;
      !text.empty() && std::string_view("=+-@\t\r'").contains(text[0]) &&
      text != "-" && !(text[0] == '-' && absl::SimpleAtod(text, &number))) {
    text.insert(0, "'");
  }
  const auto is_special = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\r' || c == '\n' ||
           c == '\t';
  };
  if (std::ranges::any_of(text, is_special))
    text = '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
  line.append(text) += ',';
}

std::string EndLine(std::string line) {
  if (!line.empty()) line.back() = '\n';
  return line;
}

std::string Line(const Texts& texts) {
  std::string line;
  for (const std::string& text : texts) AddField(text, line);
  return EndLine(std::move(line));
}

// Rows refer to their columns' names, so these stay for the life of the
// process.
const char* Keep(const std::string& name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return names.insert(name).first->c_str();
}

// Removes the next whole row from `text`; nothing if there is none.
Texts TakeRow(std::string_view& text) {
  Texts row;
  std::string field;
  bool quoted = false;
  for (char previous = 0; !text.empty(); text.remove_prefix(1)) {
    const char byte = text.front();
    if (byte == '"') {
      if (!quoted && previous == '"') field += '"';
      quoted = !quoted;
    } else if (quoted || (byte != ',' && byte != '\n' && byte != '\r')) {
      field += byte;
    } else if (byte == ',' || !row.empty() || !field.empty()) {
      if (field.starts_with('\'')) field.erase(0, 1);
      row.push_back(std::exchange(field, {}));
      if (byte != ',') return row;
    }
    previous = byte;
  }
  return {};
}

absl::StatusOr<Value> ParseValue(std::string text, const Column& column) {
  if (column.type == Column::kText || (column.optional && text.empty()))
    return Value(std::move(text));
  if (column.type == Column::kFlag) {
    if (bool flag = false; absl::SimpleAtob(text, &flag)) return Value(flag);
  } else if (column.type == Column::kCount) {
    if (const auto count = ParseCount(text); count.ok()) return Value(*count);
  } else if (double real = 0;
             absl::SimpleAtod(text, &real) && std::isfinite(real) &&
             (column.type == Column::kPositive ? real > 0 : real >= 0)) {
    return Value(real);
  }
  return BadInput("'%s' is not a value of %s", Printable(text), column.name);
}

}  // namespace

std::vector<std::string> CsvHeader(const Rows& rows,
                                   std::span<const Column> columns) {
  Texts header;
  for (const Column& column : columns) header.emplace_back(column.name);
  for (const Row& row : rows) {
    if (std::ranges::equal(row.fields, header, {}, &Row::Field::name)) continue;
    for (const auto& [name, value] : row.fields) {
      if (!std::ranges::contains(header, name)) header.emplace_back(name);
    }
  }
  return header;
}

std::string CsvLine(const Row& row, const std::vector<std::string>& header) {
  std::string line;
  for (size_t i = 0; i < header.size(); ++i) {
    const bool in_place =
        i < row.fields.size() && row.fields[i].name == header[i];
    AddField((in_place ? row.fields[i].value : row[header[i]]).text(), line);
  }
  return EndLine(std::move(line));
}

std::string ToCsv(const Rows& rows, std::span<const Column> columns) {
  const Texts header = CsvHeader(rows, columns);
  std::string text = Line(header);
  for (const Row& row : rows) text += CsvLine(row, header);
  return text;
}

absl::StatusOr<Rows> ParseCsv(std::string_view text,
                              std::span<const Column> columns) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const Texts header = TakeRow(text);
  if (header.empty()) return BadInput("the table has no header");
  std::vector<Column> stored;
  for (const std::string& name : header) stored.push_back({Keep(name)});
  for (const Column& column : columns) {
    const auto found = std::ranges::find(stored, column.name, &Column::name);
    if (found != stored.end()) {
      *found = {found->name, column.type, column.optional};
    } else if (!column.optional) {
      return BadInput("no column '%s'", column.name);
    }
  }
  Rows rows;
  for (Texts texts = TakeRow(text); !texts.empty(); texts = TakeRow(text)) {
    const std::string where = absl::StrFormat("row %d", rows.size() + 2);
    if (texts.size() != header.size()) {
      return BadInput("%s has %d fields, but the header has %d", where,
                      texts.size(), header.size());
    }
    Row& row = rows.emplace_back();
    row.fields.reserve(header.size());
    for (auto&& [field, column] : std::views::zip(texts, stored)) {
      absl::StatusOr<Value> value = ParseValue(std::move(field), column);
      if (!value.ok()) return WithContext(where, value.status());
      row.fields.emplace_back(column.name.data(), *std::move(value));
    }
  }
  return rows;
}

}  // namespace bloomlab
