// A cell is one filter configuration on one source of keys. A trial of it
// builds a filter with fresh seeds and asks it for absent keys.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

struct Cell {
  const Layout* layout;
  Geometry geometry;
  uint64_t num_keys;  // Less than keys->capacity().
  Strategy strategy;
  const KeySource* keys;
  // The run's seed. The trials' seeds come from it and the first four fields.
  uint64_t seed = 0;
  const Target* target = &Targets().front();

  uint64_t max_queries() const { return keys->capacity() - num_keys; }
};

// Keys of a source in batches, which lie `stride` apart.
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

// Told each share of a job as it is done, from any thread. They add up to 1.
using OnProgress = std::function<void(double share)>;

// For a part of that job. It refers to `whole`.
OnProgress PartOf(const OnProgress& whole, double weight);

class Trial {
 public:
  Trial(const Cell& cell, uint64_t index);

  // The source's first `count` keys, of which the first N are the members.
  KeyRange FirstKeys(uint64_t count) const;
  KeyRange Members() const { return FirstKeys(cell_.num_keys); }
  // Distinct absent keys, spread over the 64 N that follow the members, or more
  // if need be: the very next keys alone can hide a hash's period.
  // Requires 0 < count <= max_queries().
  KeyRange NonMembers(uint64_t count) const;

  // The filter, with the members in it.
  absl::StatusOr<Filter> Build(int num_threads = 1,
                               const OnProgress& on_progress = {}) const;

  struct Result {
    uint64_t false_positives;
    uint64_t false_negatives;
    double fill;
    double fpr_from_fill;
  };
  absl::StatusOr<Result> Run(uint64_t queries, int num_threads = 1,
                             const OnProgress& on_progress = {}) const;

 private:
  Cell cell_;
  uint64_t seed_;
};

// The most memory that one trial takes, with its diagnosis.
uint64_t TrialBytes(const Cell& cell);

}  // namespace bloomlab
