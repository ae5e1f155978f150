// Little-endian reads of a key's bytes.

#ifndef BLOOMLAB_HASHING_BYTES_H_
#define BLOOMLAB_HASHING_BYTES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace bloomlab {

template <class Word>
uint64_t Read(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

// 0 to 8 bytes, padded with zeros, by reads that overlap rather than a loop.
inline uint64_t ReadShort(const char* bytes, size_t size) {
  if (size >= 4) {
    return Read<uint32_t>(bytes) | Read<uint32_t>(bytes + size - 4)
                                       << 8 * (size - 4);
  }
  if (size == 0) return 0;
  const auto byte = [bytes](size_t i) {
    return Read<uint8_t>(bytes + i) << 8 * i;
  };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

struct Pair {
  uint64_t first;
  uint64_t second;
};

inline Pair ReadPair(const char* bytes) {
  return {Read<uint64_t>(bytes), Read<uint64_t>(bytes + 8)};
}

// Every one of 4 to 16 bytes, some twice, without a branch: wyhash's way.
inline Pair ReadFourTo16(const char* bytes, size_t size) {
  const auto join = [bytes](size_t high, size_t low) {
    return Read<uint32_t>(bytes + high) << 32 | Read<uint32_t>(bytes + low);
  };
  const size_t step = size / 8 * 4;
  return {join(0, step), join(size - 4, size - 4 - step)};
}

}  // namespace bloomlab

#endif  // BLOOMLAB_HASHING_BYTES_H_
