#include "bloomlab/hashing/internal/primes.h"

#include <algorithm>
#include <array>
#include <bit>

#include "bloomlab/hashing/strategy.h"

namespace bloomlab {
namespace {

uint64_t MulMod(uint64_t a, uint64_t b, uint64_t m) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b % m);
}

bool IsStrongProbablePrime(uint64_t n, uint64_t base) {
  const int twos = std::countr_zero(n - 1);
  uint64_t x = 1;
  for (uint64_t power = (n - 1) >> twos; power != 0; power >>= 1) {
    if (power % 2 == 1) x = MulMod(x, base, n);
    base = MulMod(base, base, n);
  }
  if (x == 1) return true;
  for (int i = 0; i < twos; ++i, x = MulMod(x, x, n)) {
    if (x == n - 1) return true;
  }
  return false;
}

// Miller and Rabin's test, for n > 11. With these bases it is exact below
// 2.15e12 (Jaeschke).
bool IsPrime(uint64_t n) {
  constexpr std::array<uint64_t, 5> kBases = {2, 3, 5, 7, 11};
  return std::none_of(kBases.begin(), kBases.end(),
                      [n](uint64_t base) { return n % base == 0; }) &&
         std::all_of(kBases.begin(), kBases.end(), [n](uint64_t base) {
           return IsStrongProbablePrime(n, base);
         });
}

}  // namespace

std::vector<uint64_t> DistinctPrimes(uint64_t seed,
                                     std::span<const PrimeWindow> windows) {
  std::vector<uint64_t> primes;
  for (uint64_t attempt = 0; primes.size() < windows.size(); ++attempt) {
    const auto [low, high] = windows[primes.size()];
    const uint64_t candidate =
        low + DeriveSeed(seed, attempt) % (high - low + 1);
    if (IsPrime(candidate) &&
        std::find(primes.begin(), primes.end(), candidate) == primes.end()) {
      primes.push_back(candidate);
    }
  }
  return primes;
}

}  // namespace bloomlab
