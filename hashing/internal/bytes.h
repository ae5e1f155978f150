// Little-endian reads of a key's bytes, which may belong to an object of any
// type. Always inlined, so that no copy built with one file's -march serves
// another.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace bloomlab {

template <class Word>
[[gnu::always_inline]] inline uint64_t Read(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

// 0 to 8 bytes, padded with zeros, by reads that overlap rather than a loop.
[[gnu::always_inline]] inline uint64_t ReadShort(const char* bytes,
                                                 size_t size) {
  if (size >= 4) {
    return Read<uint32_t>(bytes) | Read<uint32_t>(bytes + size - 4)
                                       << 8 * (size - 4);
  }
  if (size == 0) return 0;
  const auto byte = [bytes] [[gnu::always_inline]] (size_t i) {
    return Read<uint8_t>(bytes + i) << 8 * i;
  };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

}  // namespace bloomlab
