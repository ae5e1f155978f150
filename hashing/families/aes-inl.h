// bloomlab's own hash from rounds of AES, which cost one instruction each on
// x86 and Arm. It is no cipher, and no defence against chosen keys.
//
// An integer takes three rounds: after two, each byte of the result would still
// be an XOR of four functions of a few key bytes, as in tabulation. A string
// takes two rounds for every 16 bytes, from its end, and then four with its
// length. Zeros past its end leave the first state as it is, so strings of any
// lengths can share a vector.

#if defined(BLOOMLAB_HASHING_FAMILIES_AES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_AES_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "bloomlab/hashing/internal/aes_round-inl.h"
#include "bloomlab/hashing/internal/bytes.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/string_blocks-inl.h"
#include "bloomlab/hashing/strategy.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// kLastRounds follow the step that absorbs a string's length.
template <int kLastRounds>
class BasicAes {
 public:
  static constexpr uint32_t kLengthClasses[] = {3, 8, 16, 32, 48, 64, 80};

  explicit BasicAes(uint64_t seed) {
    const AesState zero = MakeAesState(0, 0);
    const AesState root =
        MakeAesState(DeriveSeed(seed, 0), DeriveSeed(seed, 1));
    const AesState start = AesRound(root, zero);
    start_ = std::bit_cast<Words>(start);
    key_ = std::bit_cast<Words>(AesRound(start, root));
  }

  HWY_INLINE uint64_t operator()(std::string_view key) const {
    const AesState round_key = State(key_);
    AesState state = State(start_);
    size_t at = key.empty() ? 0 : (key.size() - 1) / 16 * 16;
    state = state ^ LastBlock(key);
    while (at != 0) {
      at -= 16;
      state = Absorb(state, BlockAt(key.data() + at), round_key);
    }
    return LowWord(Finish(state, MakeAesState(key.size(), 0), round_key));
  }

  HWY_INLINE uint64_t operator()(uint64_t key) const {
    return LowWord(StateOf(key));
  }
  // The same, as the low word of a vector.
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
  HWY_INLINE V64 OfStrings(const std::string_view* keys,
                           uintptr_t ahead) const {
    const StringBlocks strings(keys, ahead);
    V64 states[] = {Wide(start_), Wide(start_)};
    strings.VisitFromTheEnd([&](size_t half, V64 blocks) HWY_ATTR {
      states[half] = Absorb(states[half], blocks, Wide(key_));
    });
    return hn::ConcatEven(D64(),
                          Finish(states[1], strings.Sizes(1), Wide(key_)),
                          Finish(states[0], strings.Sizes(0), Wide(key_)));
  }
#endif

 private:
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

  static HWY_INLINE AesState BlockAt(const char* bytes) {
    AesState block;
    std::memcpy(&block, bytes, sizeof(block));
    return block;
  }

  // The last 1 to 16 bytes, padded with zeros.
  static HWY_INLINE AesState LastBlock(std::string_view key) {
    const char* const end = key.data() + key.size();
    if (key.size() <= 8)
      return MakeAesState(ReadShort(key.data(), key.size()), 0);
    const size_t size = (key.size() - 1) % 16 + 1;
    const uint64_t last = Read<uint64_t>(end - 8) >> (0 - 8 * size) % 64;
    const uint64_t first = Read<uint64_t>(end - std::max<size_t>(size, 8));
    return MakeAesState(size > 8 ? first : last, size > 8 ? last : 0);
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
      .summary = "rounds of AES; the fastest sound hash where the CPU has them",
      .length_classes = kLengthClasses};
};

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
