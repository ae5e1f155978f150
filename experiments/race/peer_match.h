// A match sets our filters against the peers' in one case, on one kind of keys
// and at one size. Entrants whose F is too high are dropped, the rest are
// screened briefly, and the finalists of each side are timed together.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

struct PeerCase {
  const char* name;
  int bits_per_key;
  double max_fpr;
  // Where the case is for one layout only, with K = 8.
  const char* layout = nullptr;
  const char* hash = nullptr;
};

// One comparison. Against our batch call a peer may use either of its calls.
// On the best target it may use any of its builds; on AVX2, no native one.
struct Contest {
  Op op;
  Api api;
  double hit_rate;
  const Target* target;

  // Whether a filter, called in this way, takes part.
  bool Admits(const Identity& filter, Api call) const;
  bool Admits(const Timing& row) const;
};

struct Match {
  const PeerCase* peer_case;
  const KeySource* keys;
  uint64_t num_bits;
  std::vector<Contest> contests;
  std::vector<uint64_t> threads;  // For our batch lookups.

  uint64_t num_keys() const;  // The fewest that keep the case's bits a key.
};

struct Qualifier {
  Entrant entrant;
  Identity identity;
  bool borderline;  // Its F is so near the limit that it may yet miss it.
};

// The entrants whose F, in a filter of middle size, is not clearly too high.
absl::StatusOr<std::vector<Qualifier>> Qualify(
    const std::vector<Entrant>& entrants, const PeerCase& peer_case,
    const KeySource& keys, uint64_t seed);

// The rows of the finalists, timed by `timer`.
absl::StatusOr<std::vector<Timing>> PlayMatch(const Match& match,
                                              std::vector<Qualifier> qualifiers,
                                              TimingOptions options,
                                              Timer& timer);

}  // namespace bloomlab
