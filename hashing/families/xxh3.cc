#include "bloomlab/hashing/families/xxh3-inl.h"
#include "bloomlab/hashing/internal/xxhash.h"

uint64_t bloomlab::LongXxh3(std::string_view key, uint64_t seed) {
  return XXH3_64bits_withSeed(key.data(), key.size(), seed);
}
