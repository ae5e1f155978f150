// A hash as a plugin. From the root of the checkout:
//
//   cc -O2 -shared -fPIC -I hashing docs/examples/my_hash.c -o my_hash.so
//   bloomlab compare --plugin ./my_hash.so --keys urls --n 1M --fpr 1% --out
//   run

#include <string.h>

#include "plugin.h"

// A bijection in which every bit of x reaches every bit of the result.
static uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 32)) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 29)) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 32)) * 0x9e3779b97f4a7c15;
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

const BloomlabPlugin* bloomlab_plugin(void) {
  static const BloomlabPlugin plugin = {.version = BLOOMLAB_PLUGIN_VERSION,
                                        .name = "my-hash",
                                        .bits = 64,
                                        .stable = 1,
                                        .hash_bytes = hash_bytes};
  return &plugin;
}
