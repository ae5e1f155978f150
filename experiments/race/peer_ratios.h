// The outcome of the matches against the peers, beside the project's goals.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/experiments/race/peer_match.h"
#include "bloomlab/experiments/text/csv.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {

// The fastest eligible rows of a contest: within the memory, and with a
// measured F within the limit.
struct Outcome {
  const Match* match;
  Contest contest;
  std::optional<Timing> ours;
  std::optional<Timing> peer;
  std::optional<double> two_thread_gain;  // Of `ours`.

  std::optional<double> ratio() const;  // The peer's time over ours.
};

// One for each contest of the match, which must outlive them.
std::vector<Outcome> Outcomes(const Match& match,
                              const std::vector<Timing>& rows);

CsvTable RatiosCsv(const std::vector<Outcome>& outcomes);

// A row a contest, with who won on each side.
Table ContestTable(const std::vector<Outcome>& outcomes);

// A row a kind of work and a column a class of sizes, with the range of the
// ratios beside the goals. `floors` has nanoseconds a read, by size in bits.
Table GoalTable(const std::vector<Outcome>& outcomes,
                const std::map<uint64_t, double>& floors);

}  // namespace bloomlab
