// Yann Collet's XXH3, 64 bits (xxHash 0.8). Keys of up to 128 bytes are hashed
// here, from its specification, so that they inline without xxhash.h: a program
// may have included that with settings of its own.

#if defined(BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
#endif

#include <bit>
#include <string_view>

#include "bloomlab/hashing/families/xxh64-inl.h"
#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

namespace bloomlab {
uint64_t LongXxh3(std::string_view key, uint64_t seed);  // By the library.
}

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Xxh3 {
 public:
  static constexpr uint32_t kLengthClasses[] = {3, 8, 16, 32, 64, 96, 128};
  static constexpr HashTraits kTraits = {
      .name = "xxh3",
      .summary = "XXH3, 64 bits (xxHash 0.8)",
      .length_classes = kLengthClasses};

  explicit Xxh3(uint64_t seed)
      : seed_(seed),
        flip_((kSecret[1] ^ kSecret[2]) -
              (seed ^ std::byteswap(seed & 0xffffffff))) {}

  uint64_t operator()(std::string_view key) const {
    const char* const bytes = key.data();
    const size_t size = key.size();
    if (HWY_UNLIKELY(size > 128)) return LongXxh3(key, seed_);
    if (size > 16) {
      uint64_t sum = size * Xxh64::kPrime1;
      HWY_UNROLL(4)
      for (size_t i = 0; i < 4 && 32 * i < size; ++i) {
        sum += Mix(bytes + 16 * i, 4 * i) +
               Mix(bytes + size - 16 * (i + 1), 4 * i + 2);
      }
      return Avalanche(sum);
    }
    if (size > 8) {
      const uint64_t low =
          Read<uint64_t>(bytes) ^ ((kSecret[3] ^ kSecret[4]) + seed_);
      const uint64_t high = Read<uint64_t>(bytes + size - 8) ^
                            ((kSecret[5] ^ kSecret[6]) - seed_);
      return Avalanche(size + std::byteswap(low) + high + MulFold(low, high));
    }
    if (size >= 4) {
      return OfWord(
          Read<uint32_t>(bytes) << 32 | Read<uint32_t>(bytes + size - 4), size);
    }
    if (size == 0) return Xxh64::Avalanche(seed_ ^ kSecret[7] ^ kSecret[8]);
    const uint64_t few = Read<uint8_t>(bytes + size / 2) << 24 |
                         Read<uint8_t>(bytes) << 16 | size << 8 |
                         Read<uint8_t>(bytes + size - 1);
    constexpr uint32_t kFolded = (kSecret[0] & 0xffffffff) ^ (kSecret[0] >> 32);
    return Xxh64::Avalanche(few ^ (kFolded + seed_));
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    return OfWord(Rotl<32>(key), sizeof(uint64_t));
  }

 private:
  // The first 128 bytes of the default secret.
  static constexpr uint64_t kSecret[] = {
      0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de,
      0x1f67b3b7a4a44072, 0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82,
      0x8e2443f7744608b8, 0x4c263a81e69035e0, 0xcb00c391bb52283c,
      0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938,
      0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a,
      0x647378d9c97e9fc8};

  // For 4 to 8 bytes.
  template <Lanes V>
  HWY_INLINE V OfWord(V word, size_t size) const {
    const V prime = Splat<V>(0x9fb21c651e98df25);
    V h = word ^ Splat<V>(flip_);
    h = (h ^ Rotl<49>(h) ^ Rotl<24>(h)) * prime;
    h = (h ^ (Shr<35>(h) + Splat<V>(size))) * prime;
    return h ^ Shr<28>(h);
  }

  // 16 bytes, with two words of the secret from `i` on.
  HWY_INLINE uint64_t Mix(const char* bytes, size_t i) const {
    return MulFold(Read<uint64_t>(bytes) ^ (kSecret[i] + seed_),
                   Read<uint64_t>(bytes + 8) ^ (kSecret[i + 1] - seed_));
  }

  static HWY_INLINE uint64_t Avalanche(uint64_t h) {
    h = (h ^ (h >> 37)) * 0x165667919e3779f9;
    return h ^ (h >> 32);
  }

  uint64_t seed_;
  uint64_t flip_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
