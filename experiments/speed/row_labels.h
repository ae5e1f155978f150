// What tells the rows of results.csv or timings.csv apart, for a table that
// shows only that.
//
//   const RowLabels labels(csv, csv.rows);
//   Table table(labels.Header({"ns/key"}));
//   for (const CsvRow& row : csv.rows) table.AddRow(labels.Row(row, {...}));

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bloomlab/experiments/text/csv.h"

namespace bloomlab {

// The indices of the columns that say what was measured, not what came out.
std::vector<size_t> AxisColumns(const CsvTable& table);

class RowLabels {
 public:
  // For these rows of the table; there must be at least one.
  RowLabels(const CsvTable& table, const std::vector<CsvRow>& rows);

  // The axes on which all rows agree: "hash xxh3, keys random".
  const std::string& Shared() const { return shared_; }

  // The other axes, and then `more`.
  CsvRow Header(const CsvRow& more) const { return Row(header_, more); }
  CsvRow Row(const CsvRow& row, const CsvRow& more) const;

 private:
  CsvRow header_;
  std::vector<size_t> varying_;
  std::string shared_;
};

}  // namespace bloomlab
