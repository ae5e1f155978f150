// One random read per key: the least that any filter's lookup can cost on this
// hardware, and a measure of how busy its caches and memory are.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/timing.h"

namespace bloomlab {

// Each of a stream of random keys selects, with no hashing, and reads one word
// of an array of its own. Requires a size from 1 bit to 32 GiB.
absl::StatusOr<TimedCase> RandomReads(uint64_t num_bits,
                                      const TimingEffort& effort);

// Nanoseconds per key for such reads at their fastest: with the indices
// computed beforehand, and prefetched if that helps.
absl::StatusOr<double> TimeReadFloor(uint64_t num_bits,
                                     const TimingEffort& effort, Timer& timer);

}  // namespace bloomlab
