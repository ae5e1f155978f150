#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bloomlab {

// Sets bit i % 64 of marks[i / 64] to whether text[i] is a CR or an LF.
void MarkLineEnds(std::string_view text, std::vector<uint64_t>& marks);

}  // namespace bloomlab
