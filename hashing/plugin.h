// The C interface through which `bloomlab --plugin FILE` loads a hash. A plugin
// is a shared library that defines bloomlab_plugin(), and links to nothing of
// bloomlab's:
//
//   cc -O2 -shared -fPIC -I BLOOMLAB/hashing my_hash.c -o my_hash.so
//
// docs/examples/my_hash.c is a whole one.

#ifndef BLOOMLAB_HASHING_PLUGIN_H_
#define BLOOMLAB_HASHING_PLUGIN_H_

// NOLINTBEGIN: this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BLOOMLAB_PLUGIN_VERSION 1

typedef struct {
  int version;       // BLOOMLAB_PLUGIN_VERSION.
  const char* name;  // For --hash: 1 to 32 letters, digits and "-_.".
  int bits;          // 1 to 64. This many low bits of each value are used.
  int stable;        // 1 if every process and platform gets the same values.

  // Each seed selects another function. Called from many threads at once. The
  // key is not aligned or NUL-terminated, and may be empty.
  uint64_t (*hash_bytes)(uint64_t seed, const void* key, size_t size);

  // If this is null, an integer key is hashed as its 8 little-endian bytes.
  uint64_t (*hash_u64)(uint64_t seed, uint64_t key);
} BloomlabPlugin;

__attribute__((visibility("default"))) const BloomlabPlugin* bloomlab_plugin(
    void);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif  // BLOOMLAB_HASHING_PLUGIN_H_
