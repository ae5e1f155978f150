// bloomlab's own hash from rounds of AES, which cost one instruction each on
// x86 and Arm. It is no cipher, and no defence against chosen keys.
//
// An integer takes three rounds: after two, each byte of the result would still
// be an XOR of four functions of a few key bytes, as in tabulation. A string
// takes two rounds per 16 bytes, from its end, then its length, then four more.
// Zeros past its end leave the first state as it is, so strings of different
// lengths can share a vector.

#if defined(BLOOMLAB_HASHING_FAMILIES_AES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
#endif

#include <array>
#include <string_view>

#include "bloomlab/hashing/internal/aes_round-inl.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/last_block-inl.h"
#include "bloomlab/hashing/internal/string_blocks-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// kLastRounds follow the step that absorbs a string's length.
template <int kLastRounds>
class BasicAes {
 public:
  static constexpr uint32_t kLengthClasses[] = {3, 16, 32, 48, 64, 80, 96};

  explicit BasicAes(uint64_t seed) {
    const AesState zero = MakeAesState(0, 0);
    const AesState root =
        MakeAesState(DeriveSeed(seed, 0), DeriveSeed(seed, 1));
    const AesState start = AesRound(root, zero);
    start_ = std::bit_cast<Words>(start);
    key_ = std::bit_cast<Words>(AesRound(start, root));
  }

  HWY_INLINE uint64_t operator()(std::string_view key) const {
    return LowWord(StateOf(key));
  }
  HWY_INLINE uint64_t operator()(uint64_t key) const {
    return LowWord(StateOf(key));
  }

  // The same, as the low word of a vector.
  HWY_INLINE AesState StateOf(std::string_view key) const {
    const AesState round_key = State(key_);
    AesState state = State(start_);
    if (key.size() <= 16) {
      state = state ^ LastBlock(key.data(), key.size(), 0);
    } else {
      size_t at = (key.size() - 1) / 16 * 16;
      if (at == 0) __builtin_unreachable();
      state = state ^ LastBlock(key.data(), key.size(), at);
      do {
        at -= 16;
        state = Absorb(state, BlockAt(key.data() + at), round_key);
      } while (at != 0);
    }
    return Finish(state, MakeAesState(key.size(), 0), round_key);
  }
  HWY_INLINE AesState StateOf(uint64_t key) const {
    return Scramble(SplatAesState(key), State(key_));
  }

#if BLOOMLAB_HAS_AES
  template <Vector V>
  HWY_INLINE V operator()(V keys) const {
    return BLOOMLAB_BY_PART(V, OfVector(Part(keys, p)));
  }
#endif

#if BLOOMLAB_HAS_BYTE_PERMUTE
  // The hashes of kLanes strings; see StringBlocks.
  template <class String>
  HWY_INLINE V64 OfStrings(const String* keys, uintptr_t ahead) const {
    const StringBlocks strings(keys, ahead);
    V64 states[2];
    strings.VisitFromTheEnd(
        [&](size_t half, V64 blocks, bool is_last) HWY_ATTR {
          states[half] = is_last ? Wide(start_) ^ blocks
                                 : Absorb(states[half], blocks, Wide(key_));
        });
    return hn::ConcatEven(D64(),
                          Finish(states[1], strings.Sizes(1), Wide(key_)),
                          Finish(states[0], strings.Sizes(0), Wide(key_)));
  }
#endif

 protected:
  // Not vectors, which would tie this class's layout to the compiler's flags.
  using Words = std::array<uint64_t, 2>;
  static HWY_INLINE AesState State(const Words& words) {
    return std::bit_cast<AesState>(words);
  }

  template <class S>
  static HWY_INLINE S Scramble(S state, S key) {
    return AesRound(AesRound(AesRound(state, key), key), key);
  }
  template <class S>
  static HWY_INLINE S Absorb(S state, S block, S key) {
    return AesRound(AesRound(state, key), block);
  }
  template <class S>
  static HWY_INLINE S Finish(S state, S size, S key) {
    state = Absorb(state, size, key);
    HWY_UNROLL(4)
    for (int i = 0; i < kLastRounds; ++i) state = AesRound(state, key);
    return state;
  }

#if BLOOMLAB_HAS_AES
  HWY_INLINE V64 OfVector(V64 keys) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
    return hn::InterleaveLower(Scramble(hn::DupEven(keys), Wide(key_)),
                               Scramble(hn::DupOdd(keys), Wide(key_)));
#else
    // Rounds take 128 bits here. The compiler reads each key where it lay.
    HWY_ALIGN uint64_t each[kLanes];
    StoreLanes(keys, each);
    return OfEach(D64(), each);
#endif
  }

  template <class D>
  HWY_INLINE hn::Vec<D> OfEach(D d, const uint64_t* keys) const {
    if constexpr (hn::MaxLanes(D()) == 2) {
      return hn::InterleaveLower(StateOf(keys[0]), StateOf(keys[1]));
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, OfEach(half, keys + hn::Lanes(half)),
                         OfEach(half, keys));
    }
  }

  static HWY_INLINE V64 Wide(const Words& words) {
    return hn::LoadDup128(D64(), words.data());
  }
#endif

  alignas(16) Words start_;
  alignas(16) Words key_;  // Such that Absorb(start_, zeros, key_) is start_.
};

struct Aes : BasicAes<4> {
  using BasicAes::BasicAes;
  static constexpr HashTraits kTraits = {
      .name = "aes",
      .summary = "rounds of AES; the fastest where the CPU has them",
      .takes_string_objects = true,
      .length_classes = kLengthClasses};
};

#if HWY_TARGET == HWY_AVX2
// The same on integers, two keys per round, where the CPU has VAES.
struct WideAes : Aes {
  using Aes::Aes;
  static bool RunsHere() { return __builtin_cpu_supports("vaes"); }

  HWY_INLINE uint64_t operator()(uint64_t key) const {
    return Aes::operator()(key);
  }
  template <Vector V>
  HWY_INLINE V operator()(V keys) const {
    const V64 key = Wide(key_);
    const auto scramble = [key](V64 state) HWY_ATTR {
      return WideAesRound(WideAesRound(WideAesRound(state, key), key), key);
    };
    return BLOOMLAB_BY_PART(
        V, hn::InterleaveLower(scramble(hn::DupEven(Part(keys, p))),
                               scramble(hn::DupOdd(Part(keys, p)))));
  }
};
#endif

struct AesV1 : BasicAes<2> {
  using BasicAes::BasicAes;
  static constexpr HashTraits kTraits = {
      .name = "aes-v1",
      .summary = "retired: mixes a string's length too little",
      .former_name = "aes",
      .length_classes = kLengthClasses};
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
