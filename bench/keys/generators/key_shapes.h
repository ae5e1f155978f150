// The functions behind the registry of key_generators.h.

#pragma once

#include <cstddef>
#include <cstdint>

#include "bloomlab/bench/keys/generators/key_generators.h"

namespace bloomlab::key_shapes {

// Keys look random through Pelle Evensen's Moremur, a bijection that no hash
// under test uses, applied to a counter that advances by an odd step.
inline constexpr uint64_t kCounterStep = 0xd1342543de82ef95;
inline constexpr uint64_t kMixFactor1 = 0x3c79ac492ba7b653;
inline constexpr uint64_t kMixFactor2 = 0x1c69b3f74ac4ae35;

constexpr uint64_t Mix(uint64_t x) {
  x = (x ^ (x >> 27)) * kMixFactor1;
  x = (x ^ (x >> 33)) * kMixFactor2;
  return x ^ (x >> 27);
}

// Each seed starts at an unrelated place of the counter's cycle.
constexpr uint64_t Counter(uint64_t seed, uint64_t index) {
  return Mix(~seed) + index * kCounterStep;
}

// Grows `storage` to at least `size` elements; a reused one is left alone.
template <class Container>
auto* Room(Container& storage, size_t size) {
  if (storage.size() < size) storage.resize(size);
  return storage.data();
}

// integer_keys.cc
KeyGenerator::Generate Random, Sequential, Strided, HighBits, Sparse;

// string_keys.cc
KeyGenerator::Generate Digits, Words, Urls, LongPrefix, Anagrams, Uuids, Ipv4,
    Dna;

}  // namespace bloomlab::key_shapes
