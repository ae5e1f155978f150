// A race sets our filters against the peers' in one case, on one kind of keys
// and at one size. Its filters are entrants, and each of its comparisons, such
// as batch lookups on AVX2, is a contest.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/experiments/run/settings.h"

namespace bloomlab {

// A value of --case.
struct Case {
  const char* name;
  int bits_per_key;
  double max_fpr;
  // Where the case is for one layout only, with K = 8.
  const char* layout = nullptr;
  const char* hash = nullptr;
};

struct Entrant {
  FilterSpec spec;  // Its size is the race's.
  const Target* target = &Targets().front();
  bool is_default = false;  // What Filter's default options give.
  bool borderline = false;  // Its F is so near the limit that it may miss it.
};

struct Contest {
  Task task;
  const Target* target;
  // Once it has run: the fastest row with an F within the case's limit,
  std::optional<Timing> ours = {};             // of our default entrant,
  std::optional<Timing> best = {};             // of all our entrants,
  std::optional<Timing> peer = {};             // and of the peers.
  std::optional<double> two_thread_gain = {};  // Of `ours`.
};

struct Race {
  const Case* rules;
  const KeySource* keys;
  uint64_t asked_bits;  // The value of --m.
  uint64_t num_bits;
  std::vector<uint64_t> threads = {};  // For our default entrant's lookups.
  std::vector<Contest> contests = {};
  std::vector<Entrant> entrants = {};

  // The fewest that keep the case's bits per key.
  uint64_t num_keys() const {
    return (num_bits + rules->bits_per_key - 1) / rules->bits_per_key;
  }
};

// The races of a grid with a `case` axis. Fails if there is none.
absl::StatusOr<std::vector<Race>> ScheduleRaces(const Settings& grid,
                                                const Peers& peers);

// Drops the entrants whose F, in a filter of middle size, is clearly too high.
// The result holds for every race of the same case and keys.
absl::Status Qualify(Race& race, uint64_t seed);

// Decides the contests, and returns the finalists' rows.
absl::StatusOr<std::vector<Timing>> RunRace(Race& race, TimingOptions options,
                                            Timer& timer);

}  // namespace bloomlab
