#include "bloomlab/hashing/internal/draws.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/hashing/internal/draws.cc"
#include "bloomlab/hashing/internal/simd.h"

#include "bloomlab/hashing/internal/remix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {
namespace {

// Spreads the low `bits` bits over all 64, one to one, since `remix` reads both
// ends of a hash. A narrow hash then costs only its collisions.
void Widen(int bits, size_t count, uint64_t* values) {
  const uint64_t kept = (uint64_t{1} << bits) - 1;
  MapLanes(values, count, values, [kept]<Lanes V>(V value) HWY_ATTR {
    return (value & Splat<V>(kept)) * Splat<V>(0x9e3779b97f4a7c15);
  });
}

void ScaleAll(int bits, uint64_t range, size_t count, uint64_t* values) {
  MapLanes(values, count, values, [bits, range]<Lanes V>(V value) HWY_ATTR {
    return Scale(Shl(value, 64 - bits), range);
  });
}

}  // namespace
}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomlab {

HWY_EXPORT(Widen);
HWY_EXPORT(ScaleAll);

namespace {

HashFunction WideHash(const Strategy& strategy, uint64_t seed,
                      const Target& target) {
  HashFunction hash = strategy.hash->bind(seed, target);
  if (strategy.hash_bits == 64) return hash;
  return [hash = std::move(hash), bits = strategy.hash_bits,
          widen = BLOOMLAB_FOR_TARGET(Widen, target)](KeyBatch keys,
                                                      uint64_t* values) {
    hash(keys, values);
    widen(bits, keys.size(), values);
  };
}

HashFunction ScaledHash(const Strategy& strategy, uint64_t seed, uint64_t range,
                        const Target& target) {
  return [hash = strategy.hash->bind(seed, target), bits = strategy.hash_bits,
          range, scale = BLOOMLAB_FOR_TARGET(ScaleAll, target)](
             KeyBatch keys, uint64_t* values) {
    hash(keys, values);
    scale(bits, range, keys.size(), values);
  };
}

}  // namespace

Draws::Draws(const Strategy& strategy, uint64_t seed, const DrawRanges& ranges,
             const Target& target)
    : strategy_(strategy), seed_(seed), ranges_(ranges), target_(&target) {
  if (strategy.scheme == Scheme::kRemix) {
    functions_.push_back(WideHash(strategy, seed, target));
    return;
  }
  std::vector<uint64_t> each(strategy.scheme == Scheme::kSeeded ? ranges.k : 2,
                             ranges.positions);
  if (ranges.blocks != 0) each.push_back(ranges.blocks);
  if (strategy.hash->gives_draws()) {
    functions_ =
        strategy.hash->bind_draws(seed, each, strategy.hash_bits, target);
    return;
  }
  functions_.reserve(each.size());
  for (size_t i = 0; i < each.size(); ++i) {
    functions_.push_back(
        ScaledHash(strategy, DeriveSeed(seed, i), each[i], target));
  }
}

Draws::Draws(const DrawRanges& ranges, const Target& target)
    : strategy_{nullptr, Scheme::kRemix, 64},
      seed_(0),
      ranges_(ranges),
      target_(&target) {}

}  // namespace bloomlab
#endif  // HWY_ONCE
