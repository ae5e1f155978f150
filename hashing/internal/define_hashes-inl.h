// Compiles a list of families for every target, and describes each as a Hash.
// Each list of families/all-inl.h has a .cc file of its own that ends in
// BLOOMLAB_DEFINE_HASHES(List).

#if defined(BLOOMLAB_HASHING_INTERNAL_DEFINE_HASHES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_DEFINE_HASHES_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_DEFINE_HASHES_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_DEFINE_HASHES_INL_H_
#endif

#include <vector>

#include "bloomlab/hashing/families/all-inl.h"
#include "bloomlab/hashing/hash.h"
#include "bloomlab/hashing/internal/batched-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Family>
HashFunction Bind(uint64_t seed, const Target& /*target*/) {
#if HWY_TARGET == HWY_AVX2
  if constexpr (std::same_as<Family, Aes>) {
    if (WideAes::RunsHere()) {
      return [strings = Batched(Aes(seed)), wide = WideAes(seed)](
                 KeyBatch keys, uint64_t* values) HWY_ATTR {
        if (keys.has_strings()) return strings(keys, values);
        MapLanes(keys.integers().data(), keys.size(), values, wide);
      };
    }
  }
#endif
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
  Hash hash = {kTraits.name,        kTraits.summary,
               kTraits.bits,        kTraits.stable,
               kTraits.former_name, kTraits.takes_string_objects};
  if constexpr (std::constructible_from<Family, uint64_t>) {
    hash.bind = Bind<Family>;
  } else {
    hash.bind_draws = BindDraws<Family>;
  }
  if constexpr (requires { Family::Window; }) hash.moduli = Family::Window;
  return hash;
}

template <class... Family>
const std::vector<Hash>& DescribeAll(TypeList<Family...> /*families*/) {
  static const auto& hashes = *new std::vector<Hash>{Describe<Family>()...};
  return hashes;
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define BLOOMLAB_DEFINE_HASHES(List)                                        \
  namespace bloomlab {                                                      \
  namespace HWY_NAMESPACE {                                                 \
  const std::vector<Hash>& Describe##List() { return DescribeAll(List()); } \
  }                                                                         \
  BLOOMLAB_EXPORT_HASHES(List)                                              \
  }

// The list's file is read once per target, and HWY_ONCE marks the last time.
#undef BLOOMLAB_EXPORT_HASHES
#if HWY_ONCE
#define BLOOMLAB_EXPORT_HASHES(List)                        \
  HWY_EXPORT(Describe##List);                               \
  const std::vector<Hash>& List##On(const Target& target) { \
    return BLOOMLAB_FOR_TARGET(Describe##List, target)();   \
  }
#else
#define BLOOMLAB_EXPORT_HASHES(List)
#endif

#endif  // BLOOMLAB_HASHING_INTERNAL_DEFINE_HASHES_INL_H_
