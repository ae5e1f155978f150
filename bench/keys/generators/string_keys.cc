// The generators of string keys. They copy pieces of a fixed size and let the
// next key overwrite the excess, which avoids a branch on each key's length.

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <span>
#include <string_view>

#include "bloomlab/bench/keys/generators/key_shapes.h"

namespace bloomlab::key_shapes {
namespace {

// Calls `write(index, out)`, which may use kScratchBytes from `out` on and
// returns the key's length, for each index in rising order.
template <size_t kScratchBytes, class Write>
KeyBatch Strings(uint64_t first, size_t count, KeyBuffer& buffer, Write write) {
  char* out = Room(buffer.bytes, count * kScratchBytes);
  const std::span keys(Room(buffer.strings, count), count);
  for (size_t i = 0; i < count; ++i) {
    const size_t length = write(first + i, out);
    keys[i] = {out, length};
    out += length;
  }
  return keys;
}

// Every two-character string over an alphabet, in order.
template <size_t kBase>
constexpr auto Pairs(std::string_view alphabet) {
  std::array<std::array<char, 2>, kBase * kBase> pairs = {};
  for (size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {alphabet[i / kBase], alphabet[i % kBase]};
  }
  return pairs;
}

// The prefix, then the index in 8 to 16 digits. A hundred keys in a row share
// all but two.
template <size_t kPrefixBytes>
KeyBatch Numbered(std::string_view prefix, uint64_t first, size_t count,
                  KeyBuffer& buffer) {
  static constexpr auto kDigitPairs = Pairs<10>("0123456789");
  std::array<char, kPrefixBytes + 16> stem = {};
  std::copy(prefix.begin(), prefix.end(), stem.begin());
  size_t stem_bytes = 0;
  size_t last_two = 100;
  const auto write = [&](uint64_t index, char* out) {
    if (last_two == 100) {
      last_two = index % 100;
      size_t num_digits = 6;
      for (uint64_t rest = index / 100'000'000; rest > 0; rest /= 10) {
        ++num_digits;
      }
      stem_bytes = kPrefixBytes + num_digits;
      index /= 100;
      for (size_t i = stem_bytes; i > kPrefixBytes; index /= 10) {
        stem[--i] = static_cast<char>('0' + index % 10);
      }
    }
    std::memcpy(out, stem.data(), stem.size());
    std::memcpy(out + stem_bytes, &kDigitPairs[last_two++], 2);
    return stem_bytes + 2;
  };
  return Strings<kPrefixBytes + 16>(first, count, buffer, write);
}

constexpr size_t kMaxWordLetters = 18;

// The 256 quantiles of the lengths in a large English word list (SCOWL, as in
// Debian's wamerican-insane).
constexpr auto kWordLengths = [] {
  constexpr int kShares[kMaxWordLetters + 1] = {
      0, 0, 0, 3, 5, 12, 20, 29, 35, 36, 32, 26, 20, 14, 10, 6, 4, 2, 2};
  std::array<uint8_t, 256> lengths = {};
  auto next = lengths.begin();
  for (uint8_t length = 0; length <= kMaxWordLetters; ++length) {
    next = std::fill_n(next, kShares[length], length);
  }
  return lengths;
}();

// A word of L letters has room for 4.7 L bits. It spells out, as a fraction in
// base 26, a bijection of that many bits of the index; so words of one length
// differ, and a length that is too short for the index is raised.
size_t WriteWord(uint64_t seed, uint64_t index, char* out) {
  static constexpr auto kLetterPairs = Pairs<26>("abcdefghijklmnopqrstuvwxyz");
  const size_t length =
      std::max<size_t>(kWordLengths[Mix(Counter(seed, index)) >> 56],
                       (std::bit_width(index) * 10 + 46) / 47);
  const size_t bits = std::min<size_t>(length * 47 / 10, 64);
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  uint64_t x = Counter(seed, index) & mask;
  x = ((x ^ (x >> (bits / 2))) * kMixFactor1) & mask;
  x = (x ^ (x >> (bits / 2))) * kMixFactor2;
  uint64_t fraction = x << (64 - bits);
#pragma GCC unroll 9
  for (size_t i = 0; i < kMaxWordLetters; i += 2) {
    const __uint128_t product = __uint128_t{fraction} * kLetterPairs.size();
    std::memcpy(out + i, &kLetterPairs[product >> 64], 2);
    fraction = static_cast<uint64_t>(product);
  }
  return length;
}

// The index-th order in the dictionary, read in the factorial number system.
std::array<char, 16> Anagram(uint64_t index) {
  std::array<char, 16> letters;
  for (int size = 1; size <= 16; index /= size++) {
    const auto tail = std::span(letters).last(size);
    tail[0] = static_cast<char>('a' + index % size);
    for (char& later : tail.subspan(1)) {
      if (later >= tail[0]) ++later;
    }
  }
  return letters;
}

template <int kBytes>
void WriteHex(uint64_t value, char* out) {
  static constexpr auto kHexPairs = Pairs<16>("0123456789abcdef");
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < kBytes; ++i) {
    std::memcpy(out + 2 * i, &kHexPairs[(value >> (8 * i)) & 0xff], 2);
  }
}

// The first and last 8 digits hold a whole bijection of the index.
size_t WriteUuid(uint64_t counter, char* out) {
  const uint64_t ends = Mix(counter);
  const uint64_t middle = Mix(~ends);
  WriteHex<4>(ends, out);
  WriteHex<2>(middle, out + 9);
  WriteHex<2>(middle >> 16, out + 14);
  WriteHex<2>(middle >> 32, out + 19);
  WriteHex<2>(middle >> 48, out + 24);
  WriteHex<4>(ends >> 32, out + 28);
  out[8] = out[13] = out[18] = out[23] = '-';
  out[14] = '4';                         // The version,
  out[19] = "89ab"[(middle >> 36) & 3];  // and the variant.
  return 36;
}

size_t WriteAddress(uint32_t address, char* out) {
  struct Octet {
    std::array<char, 4> text;  // Padded with dots.
    uint32_t length;
  };
  static const auto kOctets = [] {
    std::array<Octet, 256> octets;
    for (int i = 0; i < 256; ++i) {
      char* text = octets[i].text.data();
      octets[i].text.fill('.');
      octets[i].length = std::to_chars(text, text + 3, i).ptr - text;
    }
    return octets;
  }();
  size_t length = 0;
#pragma GCC unroll 4
  for (int shift = 24; shift >= 0; shift -= 8) {
    const Octet& octet = kOctets[(address >> shift) & 0xff];
    std::memcpy(out + length, &octet.text, 4);
    length += octet.length + 1;
  }
  return length - 1;
}

// The genome is the output of a shift register of 62 bits, two bits a base.
// Its polynomial is primitive, so no 31 bases in a row come twice in 2^62 - 1.
constexpr uint64_t kGenomePolynomial = 0x646dd6122265b1f5;

uint64_t TimesX(uint64_t state) {
  return (state << 1) ^ (-(state >> 61) & kGenomePolynomial);
}

uint64_t RegisterAfter(uint64_t num_steps) {
  uint64_t state = 1;
  for (int bit = 63; bit >= 0; --bit) {
    uint64_t square = 0;
    for (int i = 61; i >= 0; --i) {
      square = TimesX(square) ^ (-((state >> i) & 1) & state);
    }
    state = (num_steps >> bit) & 1 ? TimesX(square) : square;
  }
  return state;
}

}  // namespace

KeyBatch Digits(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Numbered<0>("", first, count, buffer);
}

KeyBatch Urls(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  constexpr std::string_view kPrefix =
      "https://www.example.com/catalog/item?id=";
  return Numbered<kPrefix.size()>(kPrefix, first, count, buffer);
}

KeyBatch LongPrefix(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  std::string prefix;
  while (prefix.size() < 256) prefix += "/a/long/way/down";
  return Numbered<256>(prefix, first, count, buffer);
}

KeyBatch Words(uint64_t seed, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Strings<kMaxWordLetters>(first, count, buffer,
                                  [seed](uint64_t index, char* out) {
                                    return WriteWord(seed, index, out);
                                  });
}

KeyBatch Anagrams(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  std::array<char, 16> letters = Anagram(first);
  return Strings<16>(first, count, buffer, [&](uint64_t, char* out) {
    std::memcpy(out, letters.data(), letters.size());
    std::next_permutation(letters.begin(), letters.end());
    return letters.size();
  });
}

KeyBatch Uuids(uint64_t seed, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Strings<36>(first, count, buffer, [seed](uint64_t index, char* out) {
    return WriteUuid(Counter(seed, index), out);
  });
}

KeyBatch Ipv4(uint64_t, uint64_t first, size_t count, KeyBuffer& buffer) {
  return Strings<16>(first, count, buffer, [](uint64_t index, char* out) {
    return WriteAddress(static_cast<uint32_t>(index + (10 << 24)), out);
  });
}

KeyBatch Dna(uint64_t seed, uint64_t first, size_t count, KeyBuffer& buffer) {
  constexpr size_t kBases = 31;
  const size_t genome_bases = count + kBases - 1;
  char* genome = Room(buffer.bytes, genome_bases);
  uint64_t state = RegisterAfter((Counter(seed, 0) >> 2) + 2 * first);
  for (size_t i = 0; i < genome_bases; ++i) {
    const uint64_t next = TimesX(state);
    genome[i] = "ACGT"[(state >> 61) * 2 + (next >> 61)];
    state = TimesX(next);
  }
  const std::span keys(Room(buffer.strings, count), count);
  for (size_t i = 0; i < count; ++i) keys[i] = {genome + i, kBases};
  return keys;
}

}  // namespace bloomlab::key_shapes
