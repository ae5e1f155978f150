// The tables of a run folder, as RFC 4180 has them.
//
// Text that a spreadsheet would run as a formula is written with an apostrophe
// before it, which reading removes again.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

using CsvRow = std::vector<std::string>;

// One line, with its newline.
std::string CsvLine(const CsvRow& row);

struct CsvTable {
  CsvRow header;
  std::vector<CsvRow> rows = {};  // Each as long as the header.

  // The index of a column that must be there.
  absl::StatusOr<size_t> Column(std::string_view name) const;
  std::string ToText() const;
};

// A last row without its newline was cut short by a crash, and is dropped.
absl::StatusOr<CsvTable> ParseCsv(std::string_view text);
absl::StatusOr<CsvTable> ReadCsv(const std::string& path);

}  // namespace bloomlab
