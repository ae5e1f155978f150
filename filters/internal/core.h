// A Bloom filter as its one-key calls see it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "bloomlab/hashing/internal/draws.h"

namespace bloomlab {

struct Core;
struct Kernels;

template <class Key>
struct KeyCalls {
  void (*insert)(const Core& core, Key key);
  bool (*lookup)(const Core& core, Key key);
  uint64_t (*hash)(const Core& core, Key key);  // Under `remix` only.
};

// A single key costs one indirect call. For the common hashes, that call hashes
// and probes in one function: the fewer instructions per key, the more cache
// misses of successive keys overlap.
struct Core {
  KeyCalls<uint64_t> integer;
  KeyCalls<std::string_view> string;
  alignas(16) std::byte fused_hash[32];  // The seeded hash of such a function.
  uint64_t* words;
  const Kernels* kernels;
  Draws draws;
};

}  // namespace bloomlab
