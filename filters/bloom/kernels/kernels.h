// A layout's code for one SIMD target. Kernels take batches of any size and
// cannot fail.

#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/internal/draws.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

// Told that the key with this index has the bits of `mask` in that word.
using WordVisitor =
    absl::FunctionRef<void(size_t key, uint64_t word, uint64_t mask)>;

struct Kernels {
  void (*insert)(const Draws& draws, KeyBatch keys, uint64_t* words);
  void (*lookup)(const Draws& draws, KeyBatch keys, const uint64_t* words,
                 bool* found);
  // Touches no word, but prefetches those that it is about to name.
  void (*visit)(const Draws& draws, KeyBatch keys, const uint64_t* words,
                WordVisitor visitor);
  // For a single key under `remix`.
  void (*insert_hash)(const Draws& draws, uint64_t hash, uint64_t* words);
  bool (*lookup_hash)(const Draws& draws, uint64_t hash, const uint64_t* words);
};

inline DrawRanges RangesOf(const Layout& layout, const Geometry& geometry) {
  return {.blocks = layout.blocked() ? geometry.blocks : 0,
          .positions = geometry.group_bits(),
          .k = geometry.k};
}

// Up to this size a filter stays in L2, where prefetching costs more than it
// saves.
inline constexpr uint64_t kFitsL2Bits = 8 * (uint64_t{768} << 10);

}  // namespace bloomlab
