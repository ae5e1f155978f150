// The columns of results.csv or timings.csv that say what was measured.
//
//   const RowLabels labels(rows);
//   Table table(labels.Header({"ns/key"}));
//   for (const Row& row : rows) table.AddRow(labels.Cells(row, {...}));

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

inline bool IsTimed(const Row& row) { return !row["ns_per_key"].empty(); }

// "layout classic, hash xxh3, ...": the same for a row in any run of a suite.
std::string DescribeAxes(const Row& row);

// For a table that shows only the axes on which its rows differ.
class RowLabels {
 public:
  // Requires at least one row.
  explicit RowLabels(const Rows& rows);

  // The axes on which all rows agree: "hash xxh3, keys random".
  const std::string& Shared() const { return shared_; }

  // The other axes, and then `more`.
  std::vector<std::string> Header(std::vector<std::string> more) const;
  std::vector<std::string> Cells(const Row& row,
                                 std::vector<std::string> more) const;

 private:
  std::vector<std::string> varying_;
  std::string shared_;
};

}  // namespace bloomlab
