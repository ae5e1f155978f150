// Reads a string as blocks of 16 bytes, and touches no byte outside it.

#if defined(BLOOMLAB_HASHING_INTERNAL_LAST_BLOCK_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_LAST_BLOCK_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_LAST_BLOCK_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_LAST_BLOCK_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include "bloomlab/hashing/internal/aes_round-inl.h"
#include "bloomlab/hashing/internal/bytes.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

HWY_INLINE AesState BlockAt(const char* bytes) {
  AesState block;
  std::memcpy(&block, bytes, sizeof(block));
  return block;
}

#if BLOOMLAB_HAS_AES && !BLOOMLAB_HAS_MASKED_LOAD
// Four reads of 4 bytes from these offsets cover any size from 4 to 16.
constexpr std::array<size_t, 4> QuarterOffsets(size_t size) {
  const size_t step = size / 8 * 4;
  return {0, step, size - 4 - step, size - 4};
}

// Row `size` of a shuffle table gathers that many bytes and clears the rest.
using ShuffleTable = std::array<std::array<uint8_t, 16>, 17>;
template <class Source>
constexpr ShuffleTable MakeShuffles(Source source_of) {
  ShuffleTable rows = {};
  for (size_t size = 0; size <= 16; ++size) {
    for (size_t i = 0; i < 16; ++i)
      rows[size][i] = i < size ? source_of(size, i) : 0x80;
  }
  return rows;
}

alignas(16) inline constexpr ShuffleTable kFromTheEnd =
    MakeShuffles([](size_t size, size_t i) { return 16 - size + i; });
alignas(16) inline constexpr ShuffleTable kFromQuarters =
    MakeShuffles([](size_t size, size_t i) {
      const auto offsets = QuarterOffsets(std::max<size_t>(size, 4));
      size_t quarter = 0;
      while (i - offsets[quarter] >= 4) ++quarter;
      return 4 * quarter + i - offsets[quarter];
    });

template <class V>
HWY_INLINE AesState Shuffled(V bytes, const std::array<uint8_t, 16>& row) {
  const hn::Full128<uint8_t> d8;
  return BitCast(D128(), hn::TableLookupBytesOr0(BitCast(d8, bytes),
                                                 hn::Load(d8, row.data())));
}
#endif

// The string's bytes from `at` on, which are at most 16, padded with zeros.
// `at` is 0, or a multiple of 16 within the string. Lengths of words are
// random, so no branch lies between 4 and 16.
HWY_INLINE AesState LastBlock(const char* bytes, size_t size, size_t at) {
  const size_t rest = size - at;
  if (rest > 16) __builtin_unreachable();
#if BLOOMLAB_HAS_MASKED_LOAD
  return BitCast(D128(),
                 hn::LoadN(hn::Full128<uint8_t>(),
                           reinterpret_cast<const uint8_t*>(bytes) + at, rest));
#elif BLOOMLAB_HAS_AES
  if (at != 0) return Shuffled(BlockAt(bytes + size - 16), kFromTheEnd[rest]);
  if (HWY_UNLIKELY(size < 4)) return MakeAesState(ReadShort(bytes, size), 0);
  const auto quarter = [&](size_t i) -> uint32_t {
    return Read<uint32_t>(bytes + QuarterOffsets(size)[i]);
  };
  auto quarters = hn::Set(hn::Full128<uint32_t>(), quarter(0));
  quarters = hn::InsertLane(quarters, 1, quarter(1));
  quarters = hn::InsertLane(quarters, 2, quarter(2));
  quarters = hn::InsertLane(quarters, 3, quarter(3));
  return Shuffled(quarters, kFromQuarters[size]);
#else
  const size_t low = std::min<size_t>(rest, 8);
  return MakeAesState(ReadShort(bytes + at, low),
                      ReadShort(bytes + at + low, rest - low));
#endif
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_LAST_BLOCK_INL_H_
