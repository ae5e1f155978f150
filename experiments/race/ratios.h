// The results of races. A ratio is the peer's time over ours.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bloomlab/experiments/race/race.h"
#include "bloomlab/experiments/text/rows.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {

// A row of ratios.csv.
Row RatioRow(const Race& race, const Contest& contest);

// Markdown with a line per contest. Its columns have fixed widths, so that each
// line can be printed as soon as it is known.
std::string ContestsHeader();
std::string ContestLine(const Race& race, const Contest& contest);

// The range of the ratios, with a row per kind of work and a column per size.
// `floors` has the nanoseconds of a random read, by size in bits.
Table RatioRanges(const std::vector<Race>& races,
                  const std::map<uint64_t, double>& floors);

}  // namespace bloomlab
