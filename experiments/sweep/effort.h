// How many trials and queries a cell gets.
//
// Work is counted in keys and never in seconds, so that the same cell gets the
// same counts on every machine.

#pragma once

#include <cstdint>
#include <optional>

#include "bloomlab/bench/fpr/trial.h"

namespace bloomlab {

inline constexpr uint64_t kMaxTrials = 1'000'000;
inline constexpr uint64_t kMaxQueries = 1'000'000'000'000;
inline constexpr uint64_t kDefaultBudget = 250'000'000;
inline constexpr double kDefaultPrecision = 0.02;

// What is not given is chosen.
struct Effort {
  std::optional<uint64_t> trials = {};
  std::optional<uint64_t> queries = {};  // In each trial.
  // Half the width of the 95% interval, over F. Without it, a cell is planned
  // for kDefaultPrecision and runs until it has a verdict.
  std::optional<double> precision = {};
  // About the most keys that a cell inserts and queries. It always has three
  // trials, and half of this for their queries.
  uint64_t budget = kDefaultBudget;
  // Lets a short file serve any number of trials. That is sound only for a hash
  // whose collisions change with the seed.
  bool reuses_keys = false;
};

// What keeps a cell from the effort that it needs.
enum class Limit : uint8_t { kNone, kBudget, kKeys };

struct Schedule {
  uint64_t trials;      // Enough for an ideal hash.
  uint64_t max_trials;  // For one that varies more.
  uint64_t queries;     // In each trial.
  Limit limit;          // What stops the cell if max_trials do not suffice.
  double work;          // Of `trials` trials, in keys.
};

// The cheapest split between trials and queries that gives the precision.
Schedule MakeSchedule(const Cell& cell, const FprModel& ideal,
                      const Effort& effort);

// The work of a trial before its queries.
double SetUpWork(const Cell& cell);

}  // namespace bloomlab
