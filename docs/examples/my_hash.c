// A hash as a plugin. From the root of the checkout:
//
//   cc -std=c23 -O2 -shared -fPIC -Ihashing docs/examples/my_hash.c -o mine.so
//   bloomlab compare --plugin ./mine.so --keys urls.txt --fpr 1% --out run

#include <string.h>

#include "plugin.h"

// 2^64 over the golden ratio, which is odd.
constexpr uint64_t multiplier = 0x9e37'79b9'7f4a'7c15;

// A bijection in which every bit of x reaches every bit of the result.
static uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 32)) * multiplier;
  x = (x ^ (x >> 29)) * multiplier;
  x = (x ^ (x >> 32)) * multiplier;
  return x ^ (x >> 29);
}

static uint64_t hash_bytes(uint64_t seed, const void* key, size_t size) {
  const unsigned char* bytes = key;
  uint64_t state = mix(seed) + mix(size);
  for (; size >= 8; size -= 8, bytes += 8) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    state = mix(state ^ word);
  }
  uint64_t tail = 0;
  for (size_t i = 0; i < size; ++i) tail |= (uint64_t)bytes[i] << (8 * i);
  return mix(state ^ tail);
}

const BloomlabPlugin* bloomlab_plugin() {
  static const BloomlabPlugin plugin = {.version = BLOOMLAB_PLUGIN_VERSION,
                                        .name = "my-hash",
                                        .bits = 64,
                                        .stable = 1,
                                        .hash_bytes = hash_bytes};
  return &plugin;
}
