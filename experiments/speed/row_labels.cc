#include "bloomlab/experiments/speed/row_labels.h"

#include <algorithm>

#include "bloomlab/experiments/text/table.h"

namespace bloomlab {

std::vector<size_t> AxisColumns(const CsvTable& table) {
  // A sweep counts the same on every target; a time belongs to its target.
  const bool timed = table.Column("ns_per_key").ok();
  std::vector<size_t> columns;
  for (const std::string_view name :
       {"case", "grid", "library", "layout", "hash", "scheme", "hash_bits",
        "keys", "n", "m", "k", "op", "api", "batch", "hit_rate", "threads",
        "target"}) {
    const absl::StatusOr<size_t> column = table.Column(name);
    if (column.ok() && (timed || name != "target")) columns.push_back(*column);
  }
  return columns;
}

RowLabels::RowLabels(const CsvTable& table, const std::vector<CsvRow>& rows)
    : header_(table.header) {
  for (const size_t column : AxisColumns(table)) {
    const std::string& first = rows.front()[column];
    if (std::any_of(rows.begin(), rows.end(),
                    [&](const CsvRow& row) { return row[column] != first; })) {
      varying_.push_back(column);
    } else if (!first.empty() &&
               !(header_[column] == "batch" && first == "0")) {
      if (!shared_.empty()) shared_ += ", ";
      shared_ += header_[column] + " " + Printable(first);
    }
  }
}

CsvRow RowLabels::Row(const CsvRow& row, const CsvRow& more) const {
  CsvRow cells;
  for (const size_t column : varying_) cells.push_back(row[column]);
  cells.insert(cells.end(), more.begin(), more.end());
  return cells;
}

}  // namespace bloomlab
