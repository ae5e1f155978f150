// The rows of results.csv. docs/experiments.md describes the columns.

#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/sweep/measure.h"
#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

// A cell's place in its run.
struct CellLabel {
  uint64_t index = 0;
  std::string grid = {};
  std::string keys = {};  // As the user wrote it.
  AskedSize asked = {};
};

std::span<const Column> ResultColumns();
Row ResultRow(const CellLabel& label, const Cell& cell,
              const Measurement& measurement);

// Whether a row has the spec and the N of the cell.
bool IsRowOf(const Row& row, const Cell& cell);
void SortByCell(Rows& results);

// A table of the cells or, if they are many, of the largest deviations; their
// causes; and the count of each verdict.
std::string SummarizeSweep(const Rows& results);

// "classic xxh3 remix random N=1000 M=9586 K=7"
std::string DescribeRow(const Row& row);

}  // namespace bloomlab
