#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bloomlab {

// Sets bit i % 64 of marks[i / 64] to whether text[i] is a CR or an LF. Returns
// whether the text holds a NUL or the first byte of a byte-order mark, so that
// usual text needs no second scan.
bool MarkLineEnds(std::string_view text, std::vector<uint64_t>& marks);

}  // namespace bloomlab
