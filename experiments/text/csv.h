// The tables of a run folder, as RFC 4180 has them.
//
// Text that a spreadsheet would run as a formula is written with an apostrophe
// before it, which reading removes again.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/text/rows.h"

namespace bloomlab {

// The names of `columns`, and then of any others that the rows have.
std::vector<std::string> CsvHeader(const Rows& rows,
                                   std::span<const Column> columns);
// With its newline.
std::string CsvLine(const Row& row, const std::vector<std::string>& header);
std::string ToCsv(const Rows& rows, std::span<const Column> columns = {});

// Checks and types `columns`, in any order, and keeps the others as text. A
// last row without its newline was cut short by a crash, and is dropped.
absl::StatusOr<Rows> ParseCsv(std::string_view text,
                              std::span<const Column> columns);

}  // namespace bloomlab
