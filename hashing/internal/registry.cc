// Compiles every family for every target, and describes each as a Hash.

#include "bloomlab/hashing/internal/registry.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/hashing/internal/registry.cc"
#include "bloomlab/hashing/internal/simd.h"

#include "bloomlab/hashing/families/all-inl.h"
#include "bloomlab/hashing/internal/batched-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {
namespace {

template <class Family>
HashFunction Bind(uint64_t seed, const Target& /*target*/) {
  return Batched(Family(seed));
}

template <class Family>
std::vector<HashFunction> BindDraws(uint64_t seed,
                                    std::span<const uint64_t> ranges,
                                    int hash_bits, const Target& /*target*/) {
  std::vector<HashFunction> functions;
  for (const Family& draw : Family::ForRanges(seed, ranges, hash_bits)) {
    functions.emplace_back(Batched(draw));
  }
  return functions;
}

template <class Family>
Hash Describe() {
  constexpr HashTraits kTraits = Family::kTraits;
  Hash hash = {kTraits.name, kTraits.summary, kTraits.bits, kTraits.stable,
               kTraits.former_name};
  if constexpr (std::constructible_from<Family, uint64_t>) {
    hash.bind = Bind<Family>;
  } else {
    hash.bind_draws = BindDraws<Family>;
  }
  if constexpr (requires { Family::Window; }) hash.moduli = Family::Window;
  return hash;
}

template <class... Family>
std::vector<Hash> DescribeAll(TypeList<Family...> /*families*/) {
  return {Describe<Family>()...};
}

// The families as they run on this target, whichever they are asked for.
const std::vector<Hash>& HashesOnTarget() {
  static const auto& hashes = *new std::vector<Hash>(DescribeAll(Families()));
  return hashes;
}

}  // namespace
}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomlab {

HWY_EXPORT(HashesOnTarget);

std::deque<Hash> BuiltInHashes() {
  std::deque<Hash> hashes;
  for (Hash hash : HWY_STATIC_DISPATCH(HashesOnTarget)()) {
    const auto on = [i = hashes.size()](const Target& target) -> const Hash& {
      return BLOOMLAB_FOR_TARGET(HashesOnTarget, target)()[i];
    };
    if (hash.gives_draws()) {
      hash.bind_draws = [on](uint64_t seed, std::span<const uint64_t> ranges,
                             int hash_bits, const Target& target) {
        return on(target).bind_draws(seed, ranges, hash_bits, target);
      };
    } else {
      hash.bind = [on](uint64_t seed, const Target& target) {
        return on(target).bind(seed, target);
      };
    }
    hashes.push_back(std::move(hash));
  }
  return hashes;
}

}  // namespace bloomlab
#endif  // HWY_ONCE
