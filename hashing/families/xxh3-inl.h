// Yann Collet's XXH3, 64 bits (xxHash 0.8). Strings go to the library; integers
// take its path for 8 bytes, written here for vectors.

#if defined(BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/family.h"
#include "bloomlab/hashing/lanes-inl.h"
#include "bloomlab/hashing/xxhash.h"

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
        flip_(kSecret - (seed ^ __builtin_bswap64(seed & 0xffffffff))) {}

  uint64_t operator()(std::string_view key) const {
    return XXH3_64bits_withSeed(key.data(), key.size(), seed_);
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    const V prime = Splat<V>(0x9fb21c651e98df25);
    V h = Rotl<32>(key) ^ Splat<V>(flip_);
    h = (h ^ Rotl<49>(h) ^ Rotl<24>(h)) * prime;
    h = (h ^ (Shr<35>(h) + Splat<V>(sizeof(uint64_t)))) * prime;
    return h ^ Shr<28>(h);
  }

 private:
  // The second and third words of the default secret.
  static constexpr uint64_t kSecret = 0x1cad21f72c81017c ^ 0xdb979083e96dd4de;

  uint64_t seed_;
  uint64_t flip_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_XXH3_INL_H_
