// Wang Yi's wyhash, final version 4.3, with its default secret.

#if defined(BLOOMLAB_HASHING_FAMILIES_WYHASH_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_WYHASH_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_WYHASH_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_WYHASH_INL_H_
#endif

#include <string_view>

#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// The three-lane loop runs while kLoopFrom bytes or more remain.
template <size_t kLoopFrom>
class BasicWyhash {
 public:
  static constexpr uint32_t kLengthClasses[] = {
      3, 16, 32, kLoopFrom - 1, 64, 80, kLoopFrom + 47};

  explicit BasicWyhash(uint64_t seed)
      : start_(seed ^ MulFold(seed ^ kSecret[0], kSecret[1])) {}

  uint64_t operator()(std::string_view key) const {
    const char* bytes = key.data();
    const size_t size = key.size();
    if (size > 16) {
      return Finish(Read<uint64_t>(bytes + size - 16),
                    Read<uint64_t>(bytes + size - 8), Absorb(key), size);
    }
    if (size >= 4) {
      const auto pair = [bytes](size_t high, size_t low) {
        return Read<uint32_t>(bytes + high) << 32 | Read<uint32_t>(bytes + low);
      };
      const size_t step = size / 8 * 4;
      return Finish(pair(0, step), pair(size - 4, size - 4 - step), start_,
                    size);
    }
    uint64_t few = 0;
    if (size > 0) {
      few = Read<uint8_t>(bytes) << 16 | Read<uint8_t>(bytes + size / 2) << 8 |
            Read<uint8_t>(bytes + size - 1);
    }
    return Finish<uint64_t>(few, 0, start_, size);
  }

  // Two 128-bit products pay in vectors only where those have eight lanes.
  template <Lanes V>
    requires(OneLane<V> || kLanes == 8)
  HWY_INLINE V operator()(V key) const {
    return Finish(Rotl<32>(key), key, start_, sizeof(uint64_t));
  }

 private:
  static constexpr uint64_t kSecret[] = {0x2d358dccaa6c78a5, 0x8bb84b93962eacc9,
                                         0x4b33a62ed433d4a3,
                                         0x4d5a2da51de1aa47};

  // The state after all but a long key's last 0 to 16 bytes.
  uint64_t Absorb(std::string_view key) const {
    const auto step = [&key](uint64_t state, uint64_t secret) HWY_ATTR {
      const char* bytes = key.data();
      key.remove_prefix(16);
      return MulFold(Read<uint64_t>(bytes) ^ secret,
                     Read<uint64_t>(bytes + 8) ^ state);
    };
    uint64_t states[] = {start_, start_, start_};
    while (key.size() >= kLoopFrom) {
      for (int i = 0; i < 3; ++i) states[i] = step(states[i], kSecret[i + 1]);
    }
    uint64_t state = states[0] ^ states[1] ^ states[2];
    while (key.size() > 16) state = step(state, kSecret[1]);
    return state;
  }

  template <Lanes V>
  static HWY_INLINE V Finish(V a, V b, uint64_t state, size_t size) {
    const V secret = Splat<V>(kSecret[1]);
    const Product<V> product = MulWide(a ^ secret, b ^ Splat<V>(state));
    return MulFold(product.low ^ Splat<V>(kSecret[0] ^ size),
                   product.high ^ secret);
  }

  uint64_t start_;
};

struct Wyhash : BasicWyhash<48> {
  using BasicWyhash::BasicWyhash;
  static constexpr HashTraits kTraits = {.name = "wyhash",
                                         .summary = "wyhash, final version 4.3",
                                         .length_classes = kLengthClasses};
};

struct WyhashV1 : BasicWyhash<49> {
  using BasicWyhash::BasicWyhash;
  static constexpr HashTraits kTraits = {
      .name = "wyhash-v1",
      .summary = "retired: differs from wyhash at 48, 96, ... bytes",
      .former_name = "wyhash",
      .length_classes = kLengthClasses};
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_WYHASH_INL_H_
