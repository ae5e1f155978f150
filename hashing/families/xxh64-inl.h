// Yann Collet's XXH64, the hash of Parquet's filters, from its specification.

#if defined(BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Xxh64 {
 public:
  static constexpr HashTraits kTraits = {.name = "xxh64",
                                         .summary = "XXH64, as in Parquet"};

  explicit Xxh64(uint64_t seed) : seed_(seed) {}

  uint64_t operator()(std::string_view key) const {
    const size_t size = key.size();
    uint64_t h = (size >= 32 ? TakeStripes(key) : seed_ + kPrime5) + size;
    for (; key.size() >= 8; key.remove_prefix(8))
      h = TakeWord(h, Read<uint64_t>(key.data()));
    if (key.size() >= 4) {
      h = Rotl<23>(h ^ Read<uint32_t>(key.data()) * kPrime1) * kPrime2 +
          kPrime3;
      key.remove_prefix(4);
    }
    for (const uint8_t byte : key) h = Rotl<11>(h ^ byte * kPrime5) * kPrime1;
    return Avalanche(h);
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    return Avalanche(TakeWord(Splat<V>(seed_ + kPrime5 + 8), key));
  }

  // XXH3 uses these too.
  static constexpr uint64_t kPrime1 = 0x9e3779b185ebca87;
  template <Lanes V>
  static HWY_INLINE V Avalanche(V h) {
    h = (h ^ Shr<33>(h)) * Splat<V>(kPrime2);
    h = (h ^ Shr<29>(h)) * Splat<V>(kPrime3);
    return h ^ Shr<32>(h);
  }

 private:
  static constexpr uint64_t kPrime2 = 0xc2b2ae3d27d4eb4f;
  static constexpr uint64_t kPrime3 = 0x165667b19e3779f9;
  static constexpr uint64_t kPrime4 = 0x85ebca77c2b2ae63;
  static constexpr uint64_t kPrime5 = 0x27d4eb2f165667c5;

  template <Lanes V>
  static HWY_INLINE V Round(V word, V sum) {
    return Rotl<31>(sum + word * Splat<V>(kPrime2)) * Splat<V>(kPrime1);
  }

  template <Lanes V>
  static HWY_INLINE V TakeWord(V h, V word) {
    return Rotl<27>(h ^ Round(word, Splat<V>(0))) * Splat<V>(kPrime1) +
           Splat<V>(kPrime4);
  }

  // Takes all whole stripes of 32 bytes off the front of the key.
  HWY_INLINE uint64_t TakeStripes(std::string_view& key) const {
    uint64_t sums[] = {seed_ + kPrime1 + kPrime2, seed_ + kPrime2, seed_,
                       seed_ - kPrime1};
    for (; key.size() >= 32; key.remove_prefix(32)) {
      HWY_UNROLL(4)
      for (size_t i = 0; i < 4; ++i) {
        sums[i] = Round(Read<uint64_t>(key.data() + 8 * i), sums[i]);
        asm("" : "+r"(sums[i]));  // Vector multiplications are slower here.
      }
    }
    uint64_t h = Rotl<1>(sums[0]) + Rotl<7>(sums[1]) + Rotl<12>(sums[2]) +
                 Rotl<18>(sums[3]);
    for (const uint64_t sum : sums)
      h = (h ^ Round(sum, uint64_t{0})) * kPrime1 + kPrime4;
    return h;
  }

  uint64_t seed_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_XXH64_INL_H_
