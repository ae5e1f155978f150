// Works out from a table's first rows how to read the others.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/key_format.h"
#include "bloomlab/bench/keys/files/table_rows.h"

namespace bloomlab {

// Rows past these are not looked at.
inline constexpr size_t kHeadRows = 200;

struct TableShape {
  Dialect dialect;     // Points into the format.
  size_t header_row;   // From 1, as a spreadsheet counts; 0 without a header.
  size_t num_columns;  // The cells of the header, or else of the first row.
  size_t key_column;   // From 0.
};

absl::StatusOr<TableShape> FindTableShape(const std::string& name,
                                          std::string_view head, bool last,
                                          const KeyFormat& format);

}  // namespace bloomlab
