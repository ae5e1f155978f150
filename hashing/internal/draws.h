// The source of a filter's draws: a strategy bound to a seed and to the ranges
// that a layout names. Kernels read it through sources-inl.h.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bloomlab/hashing/hash.h"
#include "bloomlab/hashing/strategy.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

// What a layout asks of each key.
struct DrawRanges {
  uint64_t blocks;     // One draw from [0, blocks), unless this is 0,
  uint64_t positions;  // and k draws from [0, positions).
  int k;
};

class Draws {
 public:
  Draws(const Strategy& strategy, uint64_t seed, const DrawRanges& ranges,
        const Target& target);

  // `remix` over these ranges for integer keys that are hashes already.
  Draws(const DrawRanges& ranges, const Target& target);
  bool of_hashes() const { return functions_.empty(); }

  const Strategy& strategy() const { return strategy_; }
  uint64_t seed() const { return seed_; }
  const DrawRanges& ranges() const { return ranges_; }
  const Target& target() const { return *target_; }

  // `remix` only: the key's one hash, stretched to 64 bits if it is narrower.
  const HashFunction& hash() const { return functions_.front(); }

  // The other schemes: the block, and the draws in [0, positions). Of those,
  // `seeded` has k; `double` and `enhanced` have two, a and b.
  const HashFunction& block() const { return functions_.back(); }
  const HashFunction& position(int i) const { return functions_[i]; }

  // Whether hash() is all 64 bits of this family, which a kernel may then
  // compute itself.
  bool HashIs(std::string_view name) const {
    return !of_hashes() && strategy_.hash_bits == 64 &&
           strategy_.hash->name == name;
  }

  bool takes_string_objects() const {
    return !of_hashes() && strategy_.scheme == Scheme::kRemix &&
           strategy_.hash->takes_string_objects;
  }

 private:
  Strategy strategy_;
  uint64_t seed_;
  DrawRanges ranges_;
  const Target* target_;
  std::vector<HashFunction> functions_;
};

}  // namespace bloomlab
