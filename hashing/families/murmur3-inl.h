// Austin Appleby's MurmurHash3_x64_128: the first of its two words. Its seed
// has 32 bits, and is the low half of ours.

#if defined(BLOOMLAB_HASHING_FAMILIES_MURMUR3_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_MURMUR3_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_MURMUR3_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_MURMUR3_INL_H_
#endif

#include <algorithm>
#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class Murmur3 {
 public:
  static constexpr HashTraits kTraits = {
      .name = "murmur3", .summary = "MurmurHash3 x64_128, its first 64 bits"};

  explicit Murmur3(uint64_t seed) : seed_(seed & 0xffffffff) {}

  uint64_t operator()(std::string_view key) const {
    uint64_t a = seed_;
    uint64_t b = seed_;
    const char* bytes = key.data();
    size_t rest = key.size();
    for (; rest >= 16; bytes += 16, rest -= 16) {
      a = (Rotl<27>(a ^ Even(Read<uint64_t>(bytes))) + b) * 5 + 0x52dce729;
      b = (Rotl<31>(b ^ Odd(Read<uint64_t>(bytes + 8))) + a) * 5 + 0x38495ab5;
    }
    if (rest > 8) b ^= Odd(ReadShort(bytes + 8, rest - 8));
    a ^= Even(ReadShort(bytes, std::min<size_t>(rest, 8)));
    return Finish(a ^ key.size(), b ^ key.size());
  }

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    const V start = Splat<V>(seed_ ^ sizeof(uint64_t));
    return Finish(start ^ Even(key), start);
  }

 private:
  static constexpr uint64_t kC1 = 0x87c37b91114253d5;
  static constexpr uint64_t kC2 = 0x4cf5ad432745937f;

  // How the key's even and odd words are scrambled.
  template <Lanes V>
  static HWY_INLINE V Even(V word) {
    return Rotl<31>(word * Splat<V>(kC1)) * Splat<V>(kC2);
  }
  static uint64_t Odd(uint64_t word) { return Rotl<33>(word * kC2) * kC1; }

  template <Lanes V>
  static HWY_INLINE V Avalanche(V h) {
    h = (h ^ Shr<33>(h)) * Splat<V>(0xff51afd7ed558ccd);
    h = (h ^ Shr<33>(h)) * Splat<V>(0xc4ceb9fe1a85ec53);
    return h ^ Shr<33>(h);
  }

  template <Lanes V>
  static HWY_INLINE V Finish(V a, V b) {
    return Avalanche(a + b) + Avalanche(a + b + b);
  }

  uint64_t seed_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_MURMUR3_INL_H_
