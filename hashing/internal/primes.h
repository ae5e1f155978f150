#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace bloomlab {

// The least and the greatest candidate, which is at most 2^40.
using PrimeWindow = std::pair<uint64_t, uint64_t>;

// One random prime from each window, all distinct. Every window must hold more
// primes than there are windows.
std::vector<uint64_t> DistinctPrimes(uint64_t seed,
                                     std::span<const PrimeWindow> windows);

}  // namespace bloomlab
