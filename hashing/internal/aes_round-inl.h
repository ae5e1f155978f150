// One round of AES encryption (FIPS 197): SubBytes, ShiftRows, MixColumns, and
// the XOR of a key. It is one instruction where the target has it.

#if defined(BLOOMLAB_HASHING_INTERNAL_AES_ROUND_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_AES_ROUND_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_AES_ROUND_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_AES_ROUND_INL_H_
#endif

#include <array>

#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

#if BLOOMLAB_HAS_AES

using AesState = hn::Vec<D128>;

HWY_INLINE AesState MakeAesState(uint64_t low, uint64_t high) {
  return hn::InterleaveLower(hn::Set(D128(), low), hn::Set(D128(), high));
}
HWY_INLINE AesState SplatAesState(uint64_t word) {
  return hn::Set(D128(), word);
}
HWY_INLINE uint64_t LowWord(AesState state) { return hn::GetLane(state); }

// For every 128 bits of a vector.
template <class V>
HWY_INLINE V AesRound(V state, V key) {
  const hn::DFromV<V> d;
  const hn::Repartition<uint8_t, decltype(d)> d8;
  return BitCast(d, hn::AESRound(BitCast(d8, state), BitCast(d8, key)));
}

#if HWY_TARGET == HWY_AVX2
// For a CPU with VAES. Highway's AVX2 target does not assume it, and so splits
// each round in two.
HWY_INLINE V64 WideAesRound(V64 state, V64 key) {
  asm("vaesenc %2, %1, %0" : "=x"(state.raw) : "x"(state.raw), "x"(key.raw));
  return state;
}
#endif

#else  // Highway's substitute is slow by design, and lacking on some targets.

struct AesState {
  std::array<uint32_t, 4> columns;

  friend AesState operator^(AesState a, AesState b) {
    for (int c = 0; c < 4; ++c) a.columns[c] ^= b.columns[c];
    return a;
  }
};

inline AesState MakeAesState(uint64_t low, uint64_t high) {
  return std::bit_cast<AesState>(std::array{low, high});
}
inline AesState SplatAesState(uint64_t word) {
  return MakeAesState(word, word);
}
inline uint64_t LowWord(AesState state) {
  return std::bit_cast<std::array<uint64_t, 2> >(state)[0];
}

// What each byte of the first row adds to its column.
inline constexpr auto kAesColumn = [] {
  const auto twice = [](uint8_t x) -> uint8_t {
    return (x << 1) ^ (x >> 7) * 0x1b;
  };
  std::array<uint8_t, 256> powers = {1};  // Of 3, which generates the field.
  for (int i = 1; i < 256; ++i)
    powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
  std::array<uint8_t, 256> inverses = {};
  for (int i = 0; i < 255; ++i) inverses[powers[i]] = powers[255 - i];
  std::array<uint32_t, 256> columns = {};
  for (int byte = 0; byte < 256; ++byte) {
    uint8_t s = 0x63;
    for (int i = 0; i < 5; ++i) s ^= std::rotl(inverses[byte], i);
    columns[byte] = twice(s) * 0x01000001U ^ s * 0x01010100U;
  }
  return columns;
}();

inline AesState AesRound(AesState state, AesState key) {
  for (int c = 0; c < 4; ++c) {
    for (int row = 0; row < 4; ++row) {
      const uint8_t byte = state.columns[(c + row) % 4] >> 8 * row;
      key.columns[c] ^= std::rotl(kAesColumn[byte], 8 * row);
    }
  }
  return key;
}

#endif

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_AES_ROUND_INL_H_
