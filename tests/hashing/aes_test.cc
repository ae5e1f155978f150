// The `aes` hash against its description in docs/hashes-and-layouts.md, written
// out byte by byte.

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>
#include <set>
#include <string>
#include <vector>

#include "bloomlab/hashing/strategy.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

using Block = std::array<uint8_t, 16>;

uint8_t Times(uint8_t a, uint8_t b) {
  uint8_t product = 0;
  for (; b != 0; b >>= 1) {
    if (b % 2 == 1) product ^= a;
    a = (a << 1) ^ (a >= 0x80 ? 0x1b : 0);
  }
  return product;
}

uint8_t Substitute(uint8_t byte) {
  uint8_t inverse = 1;  // byte^254
  for (int i = 1; i < 8; ++i) {
    byte = Times(byte, byte);
    inverse = Times(inverse, byte);
  }
  return 0x63 ^ inverse ^ std::rotl(inverse, 1) ^ std::rotl(inverse, 2) ^
         std::rotl(inverse, 3) ^ std::rotl(inverse, 4);
}

Block Round(const Block& state, Block key) {
  constexpr uint8_t kMix[] = {2, 1, 1, 3};
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 4; ++row) {
      const uint8_t byte = Substitute(state[(column + row) % 4 * 4 + row]);
      for (int i = 0; i < 4; ++i)
        key[4 * column + (row + i) % 4] ^= Times(byte, kMix[i]);
    }
  }
  return key;
}

Block OfWords(uint64_t low, uint64_t high) {
  return std::bit_cast<Block>(std::array{low, high});
}

class PlainAes {
 public:
  explicit PlainAes(uint64_t seed) {
    const Block root = OfWords(DeriveSeed(seed, 0), DeriveSeed(seed, 1));
    start_ = Round(root, {});
    key_ = Round(start_, root);
  }

  uint64_t operator()(uint64_t key) const {
    return Finish(Round(OfWords(key, key), key_));
  }

  uint64_t operator()(std::string_view key) const {
    Block state = start_;
    for (size_t n = (key.size() + 15) / 16; n-- > 0;) {
      Block block = {};
      key.copy(reinterpret_cast<char*>(block.data()), 16, 16 * n);
      state = Round(Round(state, key_), block);
    }
    state = Round(Round(state, key_), OfWords(key.size(), 0));
    return Finish(Round(Round(state, key_), key_));
  }

 private:
  uint64_t Finish(const Block& state) const {
    const Block last = Round(Round(state, key_), key_);
    return std::bit_cast<std::array<uint64_t, 2>>(last)[0];
  }

  Block start_;
  Block key_;
};

std::vector<uint64_t> AesOf(KeyBatch keys, const Target& target) {
  std::vector<uint64_t> values(keys.size());
  FindHash("aes").value()->bind(/*seed=*/5, target)(keys, values.data());
  return values;
}

TEST(Aes, PlainRoundIsThatOfFips197) {
  const Block start = {0x19, 0x3d, 0xe3, 0xbe, 0xa0, 0xf4, 0xe2, 0x2b,
                       0x9a, 0xc6, 0x8d, 0x2a, 0xe9, 0xf8, 0x48, 0x08};
  const Block key = {0xa0, 0xfa, 0xfe, 0x17, 0x88, 0x54, 0x2c, 0xb1,
                     0x23, 0xa3, 0x39, 0x39, 0x2a, 0x6c, 0x76, 0x05};
  const Block next = {0xa4, 0x9c, 0x7f, 0xf2, 0x68, 0x9f, 0x35, 0x2b,
                      0x6b, 0x5b, 0xea, 0x43, 0x02, 0x6a, 0x50, 0x49};
  EXPECT_EQ(Round(start, key), next);  // Appendix B, round 1.
}

TEST(Aes, FollowsItsDescriptionOnEveryTarget) {
  const PlainAes plain(5);
  const TestKeys keys(50);
  std::vector<uint64_t> of_integers;
  for (const uint64_t key : keys.integers().integers())
    of_integers.push_back(plain(key));

  // Every length, first among its neighbours and then among any others.
  std::string text;
  while (text.size() < 150)
    text += static_cast<char>(DeriveSeed(1, text.size()));
  std::vector<std::string_view> strings;
  std::vector<uint64_t> of_strings;
  for (size_t i = 0; i < 2 * text.size(); ++i) {
    strings.emplace_back(text.data(),
                         i < text.size() ? i : DeriveSeed(2, i) % text.size());
    of_strings.push_back(plain(strings.back()));
  }

  for (const Target& target : Targets()) {
    EXPECT_EQ(AesOf(keys.integers(), target), of_integers) << target.name;
    EXPECT_EQ(AesOf(strings, target), of_strings) << target.name;
  }
}

// With two rounds after the length, these XORs would take 514 values.
TEST(Aes, MixesTheLengthAsWellAsTheBytes) {
  const std::string zeros(3000, '\0');
  std::vector<std::string_view> keys;
  keys.reserve(zeros.size());
  for (size_t size = 0; size < zeros.size(); ++size)
    keys.emplace_back(zeros.data(), size);
  const std::vector<uint64_t> values = AesOf(keys, Targets().front());
  std::set<uint64_t> xors = {0};
  for (size_t i = 1; i < values.size(); ++i)
    xors.insert(values[i - 1] ^ values[i]);
  EXPECT_EQ(xors.size(), keys.size());
}

}  // namespace
}  // namespace bloomlab
