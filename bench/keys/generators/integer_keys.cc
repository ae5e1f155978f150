// The generators of integer keys. A filter spends about 0.4 ns on a key, so
// scalar code here would take most of a sweep's time.

#include <array>
#include <bit>
#include <span>

#include "bloomlab/bench/keys/generators/key_shapes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/bench/keys/generators/integer_keys.cc"
#include "bloomlab/hashing/internal/simd.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::key_shapes::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<uint64_t, 8>;

// These write whole vectors, so up to 7 keys more than they are asked for.

template <bool kMixed>
void WriteProgression(uint64_t start, uint64_t step, size_t count,
                      uint64_t* keys) {
  const Tag d;
  const auto advance = hn::Set(d, step * hn::Lanes(d));
  auto counters =
      hn::Add(hn::Set(d, start), hn::Mul(hn::Iota(d, 0), hn::Set(d, step)));
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto x = counters;
    if constexpr (kMixed) {
      x = hn::Mul(hn::Xor(x, hn::ShiftRight<27>(x)), hn::Set(d, kMixFactor1));
      x = hn::Mul(hn::Xor(x, hn::ShiftRight<33>(x)), hn::Set(d, kMixFactor2));
      x = hn::Xor(x, hn::ShiftRight<27>(x));
    }
    hn::StoreU(x, d, keys + i);
    counters = hn::Add(counters, advance);
  }
}

void WriteRandom(uint64_t counter, size_t count, uint64_t* keys) {
  WriteProgression<true>(counter, kCounterStep, count, keys);
}

void WriteMultiples(uint64_t first, uint64_t stride, size_t count,
                    uint64_t* keys) {
  WriteProgression<false>(first * stride, stride, count, keys);
}

// The next word with as many bits set (Gosper's hack), or else the first with
// one more.
uint64_t NextSparse(uint64_t key) {
  const uint64_t carried = key + (key & -key);
  if (carried == 0) return (uint64_t{2} << std::popcount(key)) - 1;
  return carried | ((key ^ carried) >> 2 >> std::countr_zero(key));
}

// Successive keys come in runs, in which the lowest bit climbs to the next.
void WriteSparse(uint64_t key, size_t count, uint64_t* keys) {
  static constexpr auto kBit = [] {
    std::array<uint64_t, 64 + 8> bits = {};
    for (int i = 0; i < 64; ++i) bits[i] = uint64_t{1} << i;
    return bits;
  }();
  const Tag d;
  for (size_t done = 0; done < count;) {
    const uint64_t upper_bits = key & (key - 1);
    const size_t lowest = std::countr_zero(key);
    const size_t run =
        std::min(std::countr_zero(upper_bits) - lowest, count - done);
    for (size_t i = 0; i < run; i += hn::Lanes(d)) {
      const auto climbing = hn::LoadU(d, &kBit[lowest + i]);
      hn::StoreU(hn::Or(hn::Set(d, upper_bits), climbing), d, keys + done + i);
    }
    done += run;
    key = NextSparse(upper_bits | kBit[lowest + run - 1]);
  }
}

}  // namespace bloomlab::key_shapes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomlab::key_shapes {

HWY_EXPORT(WriteRandom);
HWY_EXPORT(WriteMultiples);
HWY_EXPORT(WriteSparse);

namespace {

// Starts on a cache line, and has room after it for the last vector.
std::span<uint64_t> IntegerRoom(size_t count, KeyBuffer& buffer) {
  uint64_t* keys = Room(buffer.integers, count + 16);
  return {keys + (-reinterpret_cast<uintptr_t>(keys) % 64) / 8, count};
}

KeyBatch Multiples(uint64_t stride, uint64_t first, size_t count,
                   KeyBuffer& buffer) {
  const std::span<uint64_t> keys = IntegerRoom(count, buffer);
  HWY_DYNAMIC_DISPATCH(WriteMultiples)(first, stride, count, keys.data());
  return keys;
}

uint64_t Choose(int n, int k) {
  uint64_t ways = 1;
  for (int i = 1; i <= k; ++i) ways = ways * (n - i + 1) / i;
  return ways;
}

// Reads the index in the combinatorial number system.
uint64_t SparseKey(uint64_t index) {
  int num_ones = 1;
  while (index >= Choose(64, num_ones)) index -= Choose(64, num_ones++);
  uint64_t key = 0;
  for (int bit = 63; num_ones > 0; --bit) {
    const uint64_t keys_below = Choose(bit, num_ones);
    if (index < keys_below) continue;
    key |= uint64_t{1} << bit;
    index -= keys_below;
    --num_ones;
  }
  return key;
}

}  // namespace

KeyBatch Random(uint64_t seed, uint64_t first, size_t count,
                KeyBuffer& buffer) {
  const std::span<uint64_t> keys = IntegerRoom(count, buffer);
  HWY_DYNAMIC_DISPATCH(WriteRandom)(Counter(seed, first), count, keys.data());
  return keys;
}

KeyBatch Sequential(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Multiples(1, first, count, buffer);
}

KeyBatch Strided(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Multiples(4096, first, count, buffer);
}

KeyBatch HighBits(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Multiples(uint64_t{1} << 32, first, count, buffer);
}

KeyBatch Sparse(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  const std::span<uint64_t> keys = IntegerRoom(count, buffer);
  HWY_DYNAMIC_DISPATCH(WriteSparse)(SparseKey(first), count, keys.data());
  return keys;
}

}  // namespace bloomlab::key_shapes
#endif  // HWY_ONCE
