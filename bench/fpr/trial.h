// The one measurement of F. A cell is one filter on one source of keys. A trial
// builds that filter with fresh seeds, and asks it for members and absent keys.
//
//   Counts counts = {.queries_per_trial = 100'000};
//   BLOOMLAB_RETURN_IF_ERROR(AddTrials({spec, n, &keys}, /*total=*/8, counts));
//   std::cout << counts.fpr();
//
// The counts do not depend on the target or on the number of threads.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/filters/filter_type.h"

namespace bloomlab {

struct Cell {
  FilterSpec spec;
  uint64_t num_keys;  // Less than keys->capacity().
  const KeySource* keys;
  uint64_t seed = 0;  // The trials' seeds come from it, the spec and N.
  const Target* target = &Targets().front();
  // If set, every trial builds with this very seed, and only the keys vary.
  std::optional<uint64_t> filter_seed = {};

  uint64_t max_queries() const { return keys->capacity() - num_keys; }
};

// What the bits of a Bloom filter show.
struct BloomFill {
  double share = 0;  // Of the bits that are set.
  double fpr = 0;    // That these bits give to ideally hashed queries.
};

// What the trials of a cell found.
struct Counts {
  uint64_t queries_per_trial = 0;              // From 1 to max_queries().
  std::vector<uint64_t> false_positives = {};  // Of each trial.
  uint64_t false_negatives = 0;
  std::optional<BloomFill> fill = {};  // The mean over the trials.

  uint64_t trials() const { return false_positives.size(); }
  uint64_t total_queries() const { return trials() * queries_per_trial; }
  uint64_t total_false_positives() const;
  double fpr() const;
};

// Called from any thread with each finished share of a job. They add up to 1.
using OnProgress = std::function<void(double share)>;

// Runs trials until `counts` has `total` of them.
absl::Status AddTrials(const Cell& cell, uint64_t total, Counts& counts,
                       int num_threads = 1, const OnProgress& on_progress = {});

// Adds a trial on a filter that already holds cell.keys->Get(keys_seed, 0, N),
// such as one that is being timed. It asks for at most 2^22 of the members, and
// leaves counts.fill alone.
void AddTrialOn(const AnyFilter& filter, const Cell& cell, uint64_t keys_seed,
                Counts& counts);

// The most memory that AddTrials takes.
uint64_t TrialBytes(const Cell& cell, int num_threads = 1);

// Keys of a source in batches, which start `stride` apart.
struct KeyRange {
  const KeySource* source;
  uint64_t seed;
  uint64_t first;
  uint64_t count;
  uint64_t batch_size;
  uint64_t stride;

  uint64_t num_batches() const { return (count + batch_size - 1) / batch_size; }
  KeyBatch Batch(uint64_t index, KeyBuffer& buffer) const;
};

// The keys and the filter of one trial, for a closer look at it.
struct Trial {
  static Trial Of(const Cell& cell, uint64_t index);

  // The source's first `count` keys, of which the first N are the members.
  KeyRange FirstKeys(uint64_t count) const;
  KeyRange Members() const { return FirstKeys(cell.num_keys); }
  // Distinct absent keys, spread over the 64 N that follow the members, or more
  // if need be: the very next keys alone can hide a hash's period.
  KeyRange NonMembers(uint64_t count) const;

  // The filter, with the members in it.
  absl::StatusOr<std::unique_ptr<AnyFilter>> Build(
      int num_threads = 1, const OnProgress& on_progress = {}) const;

  Cell cell;
  uint64_t filter_seed;
  uint64_t keys_seed;
  uint64_t offset_seed;  // Of the first absent key.
};

}  // namespace bloomlab
