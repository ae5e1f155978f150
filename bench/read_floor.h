// The least that any filter's lookup can cost on this hardware.

#ifndef BLOOMLAB_BENCH_READ_FLOOR_H_
#define BLOOMLAB_BENCH_READ_FLOOR_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing.h"

namespace bloomlab {

// Nanoseconds for each of a stream of random keys to select, with no hashing,
// and read one word of an array of this size; prefetched, if that is faster.
// Requires a size from 64 bits to 32 GiB.
absl::StatusOr<double> TimeReadFloor(uint64_t num_bits,
                                     const TimingEffort& effort, Timer& timer);

}  // namespace bloomlab

#endif  // BLOOMLAB_BENCH_READ_FLOOR_H_
