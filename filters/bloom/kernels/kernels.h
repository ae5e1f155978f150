// A layout's code for one SIMD target. Kernels take batches of any size and
// cannot fail.

#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "bloomlab/filters/internal/core.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/internal/draws.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

// Told that the key with this index has the bits of `mask` in that word.
using WordVisitor =
    absl::FunctionRef<void(size_t key, uint64_t word, uint64_t mask)>;

// One of several filters that differ only in size.
struct Site {
  const uint64_t* words;
  uint64_t range;  // Its blocks, or its positions if it has none.
};

struct Kernels {
  void (*insert)(const Draws& draws, KeyBatch keys, uint64_t* words);
  void (*lookup)(const Draws& draws, KeyBatch keys, const uint64_t* words,
                 bool* found);
  // Touches no word, but prefetches those that it is about to name.
  void (*visit)(const Draws& draws, KeyBatch keys, const uint64_t* words,
                WordVisitor visitor);

  // The rest is for single keys under `remix`.
  void (*insert_hash)(const Core& core, uint64_t hash);
  bool (*lookup_hash)(const Core& core, uint64_t hash);
  // For each chosen i in turn, inserts hashes[i] and sets is_new[i].
  void (*insert_hashes_if_new)(const Core& core, const uint64_t* hashes,
                               std::span<const uint16_t> chosen, bool* is_new);
  void (*lookup_hash_in_each)(uint64_t hash, int k, std::span<const Site> sites,
                              bool* found);
  // Gives the core calls that hash and probe in one, if its hash has such.
  void (*fuse)(Core& core);
};

template <class Key>
const KeyCalls<Key>& CallsFor(const Core& core) {
  if constexpr (std::is_integral_v<Key>) {
    return core.integer;
  } else {
    return core.string;
  }
}

inline Site SiteOf(const Core& core) {
  const DrawRanges& ranges = core.draws.ranges();
  return {core.words, ranges.blocks != 0 ? ranges.blocks : ranges.positions};
}

inline DrawRanges RangesOf(const Layout& layout, const Geometry& geometry) {
  return {.blocks = layout.blocked() ? geometry.blocks : 0,
          .positions = geometry.group_bits(),
          .k = geometry.k};
}

// Up to this size a filter stays in L2, where prefetching costs more than it
// saves: three quarters of the cache, which is taken for 1 MiB if unknown.
inline uint64_t FitsL2Bits() {
  static const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return 6 * std::clamp(bytes > 0 ? bytes : 1L << 20, 1L << 18, 1L << 21);
}

}  // namespace bloomlab
