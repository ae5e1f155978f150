// From a grid with a `case` axis to the matches against the peers.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/experiments/race/peer_match.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {

struct PeerPlan {
  std::vector<Match> matches;   // Those of one case and keys follow each other.
  std::vector<uint64_t> sizes;  // In bits, as asked for.
  std::vector<const Layout*> layouts;
  std::vector<Strategy> strategies;
  std::vector<const Target*> targets;

  // Our filters with batch calls: each layout at the least values of K that
  // meet the case's F.
  std::vector<Entrant> OwnEntrants(const PeerCase& peer_case) const;
};

// Fails if no match is left.
absl::StatusOr<PeerPlan> PlanPeers(const Settings& grid);

}  // namespace bloomlab
