// Where the keys of an experiment come from: a generator or a user's file.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

// Storage that a source may fill; reusing one saves allocations.
struct KeyBuffer {
  std::vector<uint64_t> integers;
  std::vector<std::string_view> strings;
  std::string bytes;
};

// A sequence of distinct keys, numbered from 0. An experiment takes the first
// N as members and later ones as non-members, so the two never overlap.
class KeySource {
 public:
  virtual ~KeySource() = default;

  // A generator's name, or the file as the user wrote it.
  virtual std::string name() const = 0;
  virtual bool has_strings() const = 0;
  virtual uint64_t capacity() const = 0;

  // Keys [first, first + count) of the sequence that `seed` selects, valid
  // until `buffer` is next used. A key depends on its number and the seed
  // alone, and some sources ignore the seed. Thread-safe.
  // Requires first + count <= capacity().
  virtual KeyBatch Get(uint64_t seed, uint64_t first, size_t count,
                       KeyBuffer& buffer) const = 0;
};

}  // namespace bloomlab
