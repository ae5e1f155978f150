#ifndef BLOOMLAB_HASHING_PRIMES_H_
#define BLOOMLAB_HASHING_PRIMES_H_

#include <cstdint>
#include <span>
#include <vector>

namespace bloomlab {

struct PrimeWindow {
  uint64_t low;
  uint64_t high;  // Inclusive, and at most 2^40.
};

// One random prime from each window, all distinct. Every window must hold more
// primes than there are windows.
std::vector<uint64_t> DistinctPrimes(uint64_t seed,
                                     std::span<const PrimeWindow> windows);

}  // namespace bloomlab

#endif  // BLOOMLAB_HASHING_PRIMES_H_
