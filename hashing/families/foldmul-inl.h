// bloomlab's own hash for CPUs without AES instructions. It XORs the halves of
// a 128-bit product, as wyhash does, and then multiplies again.
//
// The fold alone, which is what Boost.Bloom does to integers, leaves strided
// keys on a lattice: in split256, F then lay between 0.6 and 7 times its
// theory.

#if defined(BLOOMLAB_HASHING_FAMILIES_FOLDMUL_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_FOLDMUL_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_FOLDMUL_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_FOLDMUL_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <bool kRetired>
class BasicFoldMul {
 public:
  static constexpr uint32_t kLengthClasses[] = {3, 7, 16, 32, 48, 64, 80};

  explicit BasicFoldMul(uint64_t seed)
      : left_(DeriveSeed(seed, 0)), right_(DeriveSeed(seed, 1)) {}

  uint64_t operator()(std::string_view key) const {
    const char* bytes = key.data();
    const size_t size = key.size();
    const auto word = [bytes](size_t at) { return Read<uint64_t>(bytes + at); };
    uint64_t state = right_;
    if (size > 16) {
      for (size_t i = 0; i + 16 < size; i += 16)
        state = Absorb(state, word(i), word(i + 8));
      state = Absorb(state, word(size - 16), word(size - 8));
    } else if (size >= 8) {
      state = Absorb(state, word(0), word(size - 8));
    } else if (size >= 4) {
      state = Absorb(state, Read<uint32_t>(bytes),
                     Read<uint32_t>(bytes + size - 4));
    } else {
      state = Absorb(state, ReadShort(bytes, size), 0);
    }
    if (kRetired) return Finish(state + size);
    const uint64_t folded = Fold(state + size);
    return Finish(folded ^ (folded >> 32));
  }

  template <Lanes V>
    requires(OneLane<V> || kLanes == 8)
  HWY_INLINE V operator()(V key) const {
    // After one Finish, bits j and j + 32 of the hash still flip together.
    const V hash = Finish(Fold(key));
    return kRetired ? hash : Finish(hash);
  }

 private:
  template <Lanes V>
  HWY_INLINE V Fold(V word) const {
    return MulFold(word ^ Splat<V>(left_), Splat<V>(0x9e3779b97f4a7c15));
  }

  // Without the shift, the lowest bits would not avalanche.
  template <Lanes V>
  static HWY_INLINE V Finish(V word) {
    const V product = word * Splat<V>(0x9fb21c651e98df25);
    return product ^ Shr<32>(product);
  }

  uint64_t Absorb(uint64_t state, uint64_t a, uint64_t b) const {
    return MulFold(a ^ left_, b ^ state);
  }

  uint64_t left_;
  uint64_t right_;
};

struct FoldMul : BasicFoldMul<false> {
  using BasicFoldMul::BasicFoldMul;
  static constexpr HashTraits kTraits = {
      .name = "foldmul",
      .summary = "folded 128-bit products, and no special instruction",
      .length_classes = kLengthClasses};
};

struct FoldMulV1 : BasicFoldMul<true> {
  using BasicFoldMul::BasicFoldMul;
  static constexpr HashTraits kTraits = {
      .name = "foldmul-v1",
      .summary = "retired: its output bits flip together",
      .former_name = "foldmul",
      .length_classes = kLengthClasses};
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_FOLDMUL_INL_H_
