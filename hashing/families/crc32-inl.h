// CRC-32C (Castagnoli), the CRC that processors have an instruction for, and so
// the one that people hash with. It has no seed of its own: the low half of
// ours is the CRC of "earlier data", as in zlib's crc32(seed, ...).

#if defined(BLOOMLAB_HASHING_FAMILIES_CRC32_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_CRC32_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_CRC32_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_CRC32_INL_H_
#endif

#include <array>
#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Crc32 {
 public:
  static constexpr HashTraits kTraits = {
      .name = "crc32", .summary = "CRC-32C (Castagnoli)", .bits = 32};

  explicit Crc32(uint64_t seed) : start_(~static_cast<uint32_t>(seed)) {}

  uint64_t operator()(std::string_view key) const {
    uint32_t crc = start_;
    for (; key.size() >= 8; key.remove_prefix(8)) {
      crc = Step(crc, Read<uint64_t>(key.data()));
    }
    for (const char byte : key) crc = Step(crc, static_cast<uint8_t>(byte));
    return ~crc;
  }

  uint64_t operator()(uint64_t key) const { return ~Step(start_, key); }

 private:
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_SSE4
  static uint32_t Step(uint32_t crc, uint8_t byte) {
    return __builtin_ia32_crc32qi(crc, byte);
  }
  static uint32_t Step(uint32_t crc, uint64_t word) {
    return static_cast<uint32_t>(__builtin_ia32_crc32di(crc, word));
  }
#else
  // kTable[n][b] is the CRC of byte b followed by n zero bytes.
  static constexpr auto kTable = [] {
    std::array<std::array<uint32_t, 256>, 8> table{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t crc = byte;
      for (int bit = 0; bit < 64; ++bit) {
        crc = (crc >> 1) ^ ((crc & 1) * 0x82f63b78);
        table[bit / 8][byte] = crc;
      }
    }
    return table;
  }();

  static uint32_t Step(uint32_t crc, uint8_t byte) {
    return (crc >> 8) ^ kTable[0][(crc ^ byte) & 0xff];
  }
  static uint32_t Step(uint32_t crc, uint64_t word) {
    word ^= crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= kTable[7 - i][(word >> 8 * i) & 0xff];
    return crc;
  }
#endif

  uint32_t start_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_CRC32_INL_H_
