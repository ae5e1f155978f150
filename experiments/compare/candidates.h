// What `compare` is asked, and the filters that it chooses between.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/timing.h"
#include "bloomlab/experiments/sweep/measure.h"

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
  std::vector<const FilterType*> types = {};
  std::vector<Strategy> strategies = {};
  uint64_t seed = 0;
  int num_threads = 1;
  const Target* target = &Targets().front();
};

// The least F that a sample of this many distinct keys can confirm.
double LowestMeasurableFpr(uint64_t sample_keys);

// The distinct keys that it takes to confirm the question's F.
uint64_t KeysNeeded(const Question& question);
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
  std::string stage;  // "screen", "final", "confirm" or "seed".
  Cell cell;
  Measurement result;

  double ratio() const { return result.counts.fpr() / result.ideal.mean; }
};

struct Candidate {
  // Its F includes the strategy's floor. It is for the full N, or for more keys
  // where whole blocks leave much room. M is 0 if no size will do.
  Sizing sizing;
  std::optional<Rejection> rejection = {};
  std::vector<Evidence> evidence = {};  // On fresh seeds.
  // On single seeds. The last is the one to ship, unless there is a rejection.
  std::vector<Evidence> seed_evidence = {};

  std::optional<Speed> screened_lookup = {};  // In a small filter.
  // At the real size, in the last round that it reached.
  std::optional<Speed> lookup = {};
  std::optional<Speed> insert = {};
  int round = 0;
  int rank = 0;  // From 1, and shared by ties; 0 unless timed at the real size.

  const FilterSpec& spec() const { return sizing.spec; }
  std::string name() const;       // "split512 xxh3 remix"
  std::string hash_name() const;  // See HashName.
  // Whether a key's bits in a block follow from two small numbers, whose faults
  // are the scheme's and not the hash's.
  bool pairs_in_block() const;
  // The like filter for at most that many keys: about as full, with the same
  // ideal F.
  Sizing ScaledTo(uint64_t max_keys) const;
};

std::string SizeOf(uint64_t num_bits);  // "1.2 MB"

// "xxh3", or "xxh3/32" if only 32 of its bits are kept.
std::string HashName(const Strategy& strategy);

// Every type with every strategy that it takes, each sized or rejected. Fails
// if no type fits even with an ideal hash.
absl::StatusOr<std::vector<Candidate>> SizeCandidates(const Question& question);

// With a miss cost: the candidate at the other values of F that could be best.
std::vector<Candidate> OtherSizes(const Question& question,
                                  const Candidate& candidate);

}  // namespace bloomlab
