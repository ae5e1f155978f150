// The plainest Bloom filter that has the documented bits: one key and one draw
// at a time, with % and 128-bit products, knowing a layout only by its
// geometry. It shares no code with the kernels; the hashes have tests of their
// own.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {

class ReferenceFilter {
 public:
  ReferenceFilter(const Layout& layout, const Geometry& geometry,
                  const Strategy& strategy, uint64_t seed)
      : layout_(layout), geometry_(geometry), strategy_(strategy) {
    const Target& target = Targets().back();
    ranges_.assign(strategy.scheme == Scheme::kSeeded ? geometry.k : 2,
                   geometry.group_bits());
    if (layout.blocked()) ranges_.push_back(geometry.blocks);
    if (strategy.hash->gives_draws()) {
      functions_ =
          strategy.hash->bind_draws(seed, ranges_, strategy.hash_bits, target);
    } else if (strategy.scheme == Scheme::kRemix) {
      functions_ = {strategy.hash->bind(seed, target)};
    } else {
      for (size_t i = 0; i < ranges_.size(); ++i) {
        functions_.push_back(strategy.hash->bind(DeriveSeed(seed, i), target));
      }
    }
  }

  // The distinct bits of keys[index], in rising order.
  std::vector<uint64_t> BitsOf(KeyBatch keys, size_t index) const {
    const KeyBatch key = keys.Slice(index, 1);
    const uint64_t block = layout_.blocked() ? Block(key) : 0;
    std::vector<uint64_t> bits;
    for (int j = 0; j < geometry_.k; ++j) {
      const int group = j % geometry_.groups;
      const uint64_t lane = Position(key, group) / geometry_.lane_bits;
      bits.push_back(
          block * geometry_.block_bits() + group * geometry_.group_bits() +
          lane * geometry_.lane_bits + Position(key, j) % geometry_.lane_bits);
    }
    std::sort(bits.begin(), bits.end());
    bits.erase(std::unique(bits.begin(), bits.end()), bits.end());
    return bits;
  }

 private:
  static uint64_t Scale(uint64_t hash, uint64_t range) {
    if (range <= uint64_t{1} << 26) hash = hash >> 32 << 32;
    return static_cast<uint64_t>(static_cast<__uint128_t>(hash) * range >> 64);
  }

  uint64_t Value(KeyBatch key, size_t function) const {
    uint64_t value = 0;
    functions_[function](key, &value);
    return value;
  }

  // The key's hash under `remix`, times its i-th multiplier.
  uint64_t Stretched(KeyBatch key, int i) const {
    uint64_t hash = Value(key, 0);
    if (strategy_.hash_bits < 64) {
      hash = hash % (uint64_t{1} << strategy_.hash_bits) * 0x9e3779b97f4a7c15;
    }
    return i == 0 ? hash : hash * (DeriveSeed(0, i) | 1);
  }

  uint64_t Draw(KeyBatch key, size_t function) const {
    const uint64_t value = Value(key, function);
    if (strategy_.hash->gives_draws()) return value;
    return Scale(value << (64 - strategy_.hash_bits), ranges_[function]);
  }

  uint64_t Block(KeyBatch key) const {
    return strategy_.scheme == Scheme::kRemix
               ? Scale(Stretched(key, 0), geometry_.blocks)
               : Draw(key, ranges_.size() - 1);
  }

  uint64_t Position(KeyBatch key, int j) const {
    if (strategy_.scheme == Scheme::kRemix) return RemixPosition(key, j);
    if (strategy_.scheme == Scheme::kSeeded) return Draw(key, j);
    const uint64_t cubic =
        strategy_.scheme == Scheme::kEnhanced ? (j * j * j - j) / 6 : 0;
    return (Draw(key, 0) + j * Draw(key, 1) + cubic) % geometry_.group_bits();
  }

  uint64_t RemixPosition(KeyBatch key, int j) const {
    if (!layout_.blocked())
      return Scale(Stretched(key, j), geometry_.group_bits());
    if (layout_.traits.parquet_salts) {
      constexpr std::array<uint32_t, 8> kSalts = {
          0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
          0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
      return static_cast<uint32_t>(Stretched(key, 0) * kSalts[j]) >> 27;
    }
    const auto byte = [&](int i) {
      const uint64_t product = Stretched(key, i);
      const uint64_t folded =
          i == 1 ? Stretched(key, 0) * 0x915f77f5 : product ^ (product >> 32);
      return (folded >> (j % 8 * 8)) & 0xff;
    };
    return (byte(j / 8 * 2 + 1) + 256 * byte(j / 8 * 2 + 2)) %
           geometry_.group_bits();
  }

  const Layout& layout_;
  Geometry geometry_;
  Strategy strategy_;
  std::vector<uint64_t> ranges_;
  std::vector<HashFunction> functions_;
};

}  // namespace bloomlab
