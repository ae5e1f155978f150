// Remainders without hardware division, for the division families.

#if defined(BLOOMLAB_HASHING_INTERNAL_MODULUS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_MODULUS_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_MODULUS_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_MODULUS_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// x mod m by Barrett's method, for any 64-bit x and m < 2^62.
class Modulus {
 public:
  explicit Modulus(uint64_t m) : m_(m), inverse_(~uint64_t{0} / m) {}

  uint64_t value() const { return m_; }

  template <Lanes V>
  HWY_INLINE V operator()(V x) const {
    // The quotient is short by at most 1.
    return WrapOnce(x - MulWide(x, Splat<V>(inverse_)).high * Splat<V>(m_), m_);
  }

 private:
  uint64_t m_;
  uint64_t inverse_;
};

// x * factor mod m by Shoup's method, for any 64-bit x and factor < m < 2^62.
class ModularFactor {
 public:
  ModularFactor(uint64_t factor, uint64_t m)
      : factor_(factor),
        m_(m),
        ratio_(static_cast<uint64_t>((static_cast<__uint128_t>(factor) << 64) /
                                     m)) {}

  template <Lanes V>
  HWY_INLINE V operator()(V x) const {
    const V quotient = MulWide(x, Splat<V>(ratio_)).high;
    return WrapOnce(x * Splat<V>(factor_) - quotient * Splat<V>(m_), m_);
  }

 private:
  uint64_t factor_;
  uint64_t m_;
  uint64_t ratio_;
};

// v mod p, where v is an integer key, or a string read as a number in this base
// with a leading digit 1 (Horner's rule from 1), eight digits at a step.
template <uint64_t kBase>
class KeyResidue {
 public:
  static constexpr uint32_t kLengthClasses[] = {3,  7,  15, 23, 31,
                                                39, 47, 55, 63};

  explicit KeyResidue(uint64_t p)
      : mod_p_(p),
        times_word_(static_cast<uint64_t>(kWord % p), p),
        low_step_(static_cast<uint64_t>(__uint128_t{kBase4} * kBase4 % p)),
        high_step_(times_word_(low_step_)) {}

  template <Lanes V>
  HWY_INLINE V operator()(V key) const {
    return mod_p_(key);
  }

  uint64_t operator()(std::string_view key) const {
    const size_t head = key.size() % 8;
    const uint64_t bytes = key.size() < 8 ? ReadShort(key.data(), head)
                                          : Read<uint64_t>(key.data());
    uint64_t low = Value(__builtin_bswap64(bytes << 8 | 1) >> (56 - 8 * head));
    if (key.size() < 8) return mod_p_(low);
    // Two words that are congruent to the number so far; reducing them fully at
    // each step would take twice the multiplications.
    uint64_t high = 0;
    for (size_t i = head; i < key.size(); i += 8) {
      const __uint128_t v =
          __uint128_t{high} * high_step_ + __uint128_t{low} * low_step_ +
          Value(__builtin_bswap64(Read<uint64_t>(key.data() + i)));
      low = static_cast<uint64_t>(v);
      high = static_cast<uint64_t>(v >> 64);
    }
    return WrapOnce(times_word_(high) + mod_p_(low), mod_p_.value());
  }

 private:
  static constexpr uint64_t kBase4 = kBase * kBase * kBase * kBase;
  static constexpr __uint128_t kWord = __uint128_t{1} << 64;

  // The number whose digits are the eight bytes: by pairs, fours, then all.
  static uint64_t Value(uint64_t x) {
    if constexpr (kBase == 256) return x;
    constexpr uint64_t kBytes = 0x00ff00ff00ff00ff;
    constexpr uint64_t kPairs = 0x0000ffff0000ffff;
    x = (x >> 8 & kBytes) * kBase + (x & kBytes);
    x = (x >> 16 & kPairs) * (kBase * kBase) + (x & kPairs);
    return (x >> 32) * kBase4 + (x & 0xffffffff);
  }

  Modulus mod_p_;
  ModularFactor times_word_;
  // What eight more digits multiply each word by.
  uint64_t low_step_;
  uint64_t high_step_;
};

// The last step of every division family: from a residue below p to a draw.
class ResidueToDraw {
 public:
  ResidueToDraw(uint64_t p, uint64_t range, int hash_bits)
      : mod_range_(range),
        kept_(~uint64_t{0} >> (64 - hash_bits)),
        wraps_(p > range) {}

  template <Lanes V>
  HWY_INLINE V operator()(V residue) const {
    const uint64_t range = mod_range_.value();
    residue = residue & Splat<V>(kept_);
    if (!wraps_) return residue;
    if (std::has_single_bit(range)) return residue & Splat<V>(range - 1);
    return mod_range_(residue);
  }

 private:
  Modulus mod_range_;
  uint64_t kept_;
  bool wraps_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_MODULUS_INL_H_
