// Yann Collet's XXH64, the hash of Parquet's filters. Strings go to the
// library; integers take its path for 8 bytes, written here for vectors.

#if defined(BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/family.h"
#include "bloomlab/hashing/lanes-inl.h"
#include "bloomlab/hashing/xxhash.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Xxh64 {
 public:
  static constexpr HashTraits kTraits = {.name = "xxh64",
                                         .summary = "XXH64, as in Parquet"};

  explicit Xxh64(uint64_t seed) : seed_(seed) {}

  uint64_t operator()(std::string_view key) const {
    return XXH64(key.data(), key.size(), seed_);
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    const V prime1 = Splat<V>(0x9e3779b185ebca87);
    const V prime2 = Splat<V>(0xc2b2ae3d27d4eb4f);
    const V prime3 = Splat<V>(0x165667b19e3779f9);
    const V prime4 = Splat<V>(0x85ebca77c2b2ae63);
    const V start = Splat<V>(seed_ + 0x27d4eb2f165667c5 + sizeof(uint64_t));
    V h = Rotl<27>(start ^ (Rotl<31>(key * prime2) * prime1)) * prime1 + prime4;
    h = (h ^ Shr<33>(h)) * prime2;
    h = (h ^ Shr<29>(h)) * prime3;
    return h ^ Shr<32>(h);
  }

 private:
  uint64_t seed_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
