// What `compare` is asked, and the filters that it chooses between.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/bench/timing/timing.h"
#include "bloomlab/experiments/sweep/measure.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/sizing.h"

namespace bloomlab {

// Confirming a lower F would take more than 10^10 queries.
inline constexpr double kLowestComparedFpr = 1e-6;

struct Question {
  const KeySource* keys = nullptr;  // The sample.
  uint64_t num_keys = 0;            // The full N.
  // At least one of these two.
  std::optional<double> fpr = {};
  std::optional<double> miss_seconds = {};  // The price of a false positive.
  std::optional<uint64_t> max_bytes = {};
  std::vector<const Layout*> layouts = {};
  std::vector<Strategy> strategies = {};
  uint64_t seed = 0;
  int num_threads = 1;
  const Target* target = &Targets().front();
};

// The least F that a sample of this many distinct keys can confirm.
double LowestMeasurableFpr(uint64_t sample_keys);

// Says so if the sample is too small for the asked F.
absl::Status CheckMeasurable(const Question& question);

struct Rejection {
  // Those with the same culprit and reason are reported together.
  std::string culprit;   // "block64", "crc32 under remix"
  std::string reason;    // "does not fit"
  std::string evidence;  // "needs 300 MB"
};

// A measurement of a candidate's F, at its load but on the sample's keys.
struct Evidence {
  std::string stage;  // "screen", "final" or "confirm".
  Cell cell;
  Measurement result;

  double ratio() const { return result.counts.fpr() / result.ideal.mean; }
};

struct Candidate {
  const Layout* layout;
  Strategy strategy;
  // With the floor of the strategy in its F; empty if none will do. It is for
  // the full N, or for more keys where whole blocks leave much room to spare.
  std::optional<Plan> plan = {};
  std::optional<Rejection> rejection = {};
  std::vector<Evidence> evidence = {};

  std::optional<Speed> screened_lookup = {};  // In a small filter.
  std::optional<Speed> lookup = {};           // At the real size, as is this:
  std::optional<Speed> insert = {};
  int rank = 0;  // From 1, and shared by ties; 0 unless timed at the real size.

  std::string name() const;  // "split512 xxh3 remix"
  // Whether a key's bits in a block follow from two small numbers, whose faults
  // are the scheme's and not the hash's.
  bool pairs_in_block() const;

  // These require a plan.
  FilterOptions options() const;
  // The same layout, K and bits a key, for `num_keys` keys.
  Geometry ScaledTo(uint64_t num_keys) const;
};

// The candidates that enter a stage. Each has a plan.
using Field = std::vector<Candidate*>;

// "xxh3", or "xxh3/32" if only 32 of its bits are kept.
std::string HashName(const Strategy& strategy);

// Every layout with every strategy, each either planned or rejected. Fails if
// no layout fits even with an ideal hash.
absl::StatusOr<std::vector<Candidate>> PlanCandidates(const Question& question);

// With a miss cost: the candidate at the other values of F that could be best.
std::vector<Candidate> OtherSizes(const Question& question,
                                  const Candidate& candidate);

}  // namespace bloomlab
