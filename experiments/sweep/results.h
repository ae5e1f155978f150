// The rows of results.csv. docs/experiments.md describes the columns.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bloomlab/experiments/sweep/cell.h"
#include "bloomlab/experiments/text/csv.h"

namespace bloomlab {

inline constexpr char kResultsFile[] = "results.csv";

// A cell's place in its run.
struct CellLabel {
  uint64_t index = 0;
  std::string grid = {};
  std::string keys = {};  // As the user wrote it.
  // What was asked for, where that gave the size.
  std::optional<double> bits_per_key = {};
  std::optional<double> fpr = {};
};

CsvRow ResultColumns();
CsvRow ResultRow(const CellLabel& label, const Cell& cell,
                 const Measurement& measurement);

// Whether a row has the layout, strategy and size of the cell.
bool IsRowOf(const CsvRow& row, const Cell& cell);

// The field of a row that has ResultColumns(), and the same as a number.
const std::string& ResultField(const CsvRow& row, std::string_view column);
double ResultNumber(const CsvRow& row, std::string_view column);

// The table of a run folder, checked to have ResultColumns().
absl::StatusOr<CsvTable> ReadResults(const std::string& folder);
void SortByCell(CsvTable& results);

}  // namespace bloomlab
