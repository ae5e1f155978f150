// A hashing strategy: which hash, and how its values become a key's draws.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/hashing/hash.h"

namespace bloomlab {

// Draw i in a range r. In a blocked layout the block is a draw of its own.
enum class Scheme : uint8_t {
  kRemix,     // One hash, stretched by multiplication.
  kSeeded,    // A separately seeded hash for each draw.
  kDouble,    // (a + i b) mod r, with a and b from two seeded hashes.
  kEnhanced,  // (a + i b + (i^3 - i) / 6) mod r.
};

struct SchemeInfo {
  Scheme scheme;
  std::string name;
  std::string summary;
};

const std::vector<SchemeInfo>& Schemes();  // The default first.
const std::string& SchemeName(Scheme scheme);
absl::StatusOr<Scheme> FindScheme(std::string_view name);

struct Strategy {
  const Hash* hash = nullptr;
  Scheme scheme = Scheme::kRemix;
  int hash_bits = 64;  // The low bits kept of each value; at most hash->bits.

  friend bool operator==(const Strategy&, const Strategy&) = default;
};

// An empty scheme means `remix`, or `seeded` for a family that gives draws;
// no hash_bits means the hash's own width. A combination without meaning is an
// error that says why.
absl::StatusOr<Strategy> FindStrategy(std::string_view hash,
                                      std::string_view scheme = {},
                                      std::optional<int> hash_bits = {});

// The seed of the index-th function of a filter. Consecutive seeds would not
// do: XXH3 with seeds 0..6 has four times the ideal F on 8-digit ids. This is
// Steele, Lea and Flood's SplitMix64, with the seed mixed first so that filters
// with related seeds share no function.
// Always inlined, so that no copy built with one file's -march serves another.
[[gnu::always_inline]] constexpr uint64_t DeriveSeed(uint64_t seed,
                                                     uint64_t index) {
  const auto mix = [] [[gnu::always_inline]] (uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  return mix(mix(seed) + (index + 1) * 0x9e3779b97f4a7c15);
}

}  // namespace bloomlab
