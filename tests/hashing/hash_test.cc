#include "bloomlab/hashing/hash.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "bloomlab/hashing/internal/xxhash.h"
#include "bloomlab/hashing/strategy.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

using Values = std::vector<uint64_t>;

Values Apply(const HashFunction& function, KeyBatch keys) {
  Values values(keys.size());
  function(keys, values.data());
  return values;
}

template <class Key>
uint64_t ApplyToOne(const HashFunction& function, Key key) {
  return Apply(function, std::span(&key, 1)).front();
}

HashFunction Bind(std::string_view name, uint64_t seed,
                  const Target& target = Targets().front()) {
  return FindHash(name).value()->bind(seed, target);
}

std::vector<HashFunction> BindDraws(std::string_view name, const Values& ranges,
                                    const Target& target = Targets().front()) {
  const Hash* hash = FindHash(name).value();
  return hash->bind_draws(/*seed=*/7, ranges, hash->bits, target);
}

TEST(Hashes, GivePublishedValues) {
  struct Vector {
    std::string_view hash;
    uint64_t seed;
    std::string_view key;
    uint64_t value;
  };
  const uint64_t one = 1;
  const std::string as(48, 'a');
  const Vector vectors[] = {
      {"xxh64", 0, "", 0xef46db3751d8e999},
      {"xxh64", 0, "hello", 0x26c7827d889f6da3},
      {"xxh64", 0, BytesOf(one), 0x9f29cb17a2a49995},
      {"xxh3", 0, "", 0x2d06800538d394c2},
      {"xxh3", 0, "hello", 0x9555e8555c62dcfd},
      {"xxh3", 0, BytesOf(one), 0x2fbc593564db792e},
      {"murmur3", 0, "", 0},
      {"murmur3", 0, "hello", 0xcbd8a7b341bd9b02},
      {"murmur3", 0, BytesOf(one), 0x004403b7fb05c44a},
      // Computed with Debian's libmurmurhash 1.5.
      {"murmur3", 7, "twelve bytes", 0xb0e41390120fd4bb},
      {"murmur3", 1007, "exactly 16 bytes", 0x7353951aec2ca5cd},
      {"murmur3", 2007, "The quick brown fox jumps over the lazy dog",
       0x2fd0fe19a3de4346},
      // The author's test vectors, as listed by SMHasher3.
      {"wyhash", 0, "", 0x93228a4de0eec5a2},
      {"wyhash", 1, "a", 0xc5bac3db178713c4},
      {"wyhash", 2, "abc", 0xa97f2f7b1d9b3314},
      {"wyhash", 3, "message digest", 0x786d1f1df3801df4},
      {"wyhash", 4, "abcdefghijklmnopqrstuvwxyz", 0xdca5a8138ad37c87},
      {"wyhash", 5,
       "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
       0xb9e734f117cfaf70},
      {"wyhash", 6,
       "1234567890123456789012345678901234567890"
       "1234567890123456789012345678901234567890",
       0x6cc5eab49a92d617},
      {"wyhash", 0, as, 0xb6bc7d5360ed44f6},
      {"wyhash-v1", 0, as, 0x111a9da7f7f38433},
      // Noll's test vectors.
      {"fnv1a", 0, "", 0xcbf29ce484222325},
      {"fnv1a", 0, "a", 0xaf63dc4c8601ec8c},
      {"fnv1a", 0, "foobar", 0x85944171f73967e8},
      // The catalogued check value, whole and continued from that of "1234".
      {"crc32", 0, "123456789", 0xe3069283},
      {"crc32", 0xf63af4ee, "56789", 0xe3069283},
  };
  for (const Target& target : Targets()) {
    for (const Vector& v : vectors) {
      EXPECT_EQ(ApplyToOne(Bind(v.hash, v.seed, target), v.key), v.value)
          << v.hash << " of '" << v.key << "' on " << target.name;
    }
  }
}

// Each digest was computed in this way from the makers' own code: wyhash.h 4.3,
// MurmurHash3.cpp, Noll's hash_64a.c, Abseil's CRC-32C and xxHash 0.8.3.
TEST(Hashes, AgreeWithTheirMakersAtEveryLength) {
  const std::pair<const char*, uint64_t> digests[] = {
      {"wyhash", 0xcbf28d9311c48946}, {"murmur3", 0x681d768c6fdabb08},
      {"fnv1a", 0xdd14379230c1d97b},  {"crc32", 0xf679084fca4803d7},
      {"xxh3", 0x57e47a6525f8b71a},   {"xxh64", 0x9aa6b3bf6b7b26f6}};
  std::string text;
  while (text.size() < 1100)
    text += static_cast<char>(DeriveSeed(1, text.size()));
  std::vector<std::string_view> keys;
  for (size_t size = 0; size <= text.size(); ++size)
    keys.emplace_back(text.data(), size);
  for (const auto& [name, expected] : digests) {
    for (const Target& target : Targets()) {
      uint64_t digest = 0;
      for (const uint64_t seed :
           Values{0, 1, 0xffffffff, 0xb1001ab5eed5, 0xfedcba9876543210}) {
        for (const uint64_t value : Apply(Bind(name, seed, target), keys))
          digest = DeriveSeed(digest, value);
      }
      EXPECT_EQ(digest, expected) << name << " on " << target.name;
    }
  }
}

TEST(Hashes, RetiredOnesAreFoundButNotListed) {
  for (const std::string name : {"aes", "foldmul", "wyhash"}) {
    EXPECT_EQ(HashOfVersion1(name), name + "-v1");
    EXPECT_FALSE(
        std::ranges::contains(Hashes(), FindHash(name + "-v1").value()));
  }
  EXPECT_EQ(HashOfVersion1("xxh3"), "xxh3");
}

TEST(Hashes, AgreeWithTheirLibraries) {
  const TestKeys keys(1000);
  const auto check = [&keys](const char* name, auto library) {
    for (const Target& target : Targets()) {
      for (const uint64_t seed : {uint64_t{0}, uint64_t{0xfedcba9876543210}}) {
        const HashFunction expected =
            MakeHash("library", library).bind(seed, target);
        for (const KeyBatch batch : {keys.integers(), keys.strings()}) {
          EXPECT_EQ(Apply(Bind(name, seed, target), batch),
                    Apply(expected, batch))
              << name << " on " << target.name;
        }
      }
    }
  };
  check("xxh3", [](uint64_t seed, std::string_view key) {
    return XXH3_64bits_withSeed(key.data(), key.size(), seed);
  });
  check("xxh64", [](uint64_t seed, std::string_view key) {
    return XXH64(key.data(), key.size(), seed);
  });
  check("std", [](uint64_t seed, auto key) {
    return std::hash<decltype(key)>()(key) ^ seed;
  });
  check("absl", [](uint64_t seed, auto key) {
    if constexpr (std::integral<decltype(key)>) {
      return absl::HashOf(seed, key);
    } else {
      return absl::HashOf(seed, std::string(key));
    }
  });
}

TEST(Hashes, OfBytesSeeAnIntegerAsItsEightBytes) {
  const TestKeys keys(100);
  std::vector<std::string_view> bytes;
  for (const uint64_t& key : keys.integers().integers())
    bytes.push_back(BytesOf(key));
  for (const char* name : {"murmur3", "wyhash", "fnv1a", "crc32"}) {
    EXPECT_EQ(Apply(Bind(name, 5), keys.integers()),
              Apply(Bind(name, 5), bytes))
        << name;
  }
}

HashFunction AnyFunction(const Hash& hash, uint64_t seed,
                         const Target& target) {
  if (!hash.gives_draws()) return hash.bind(seed, target);
  return hash.bind_draws(seed, Values{1'000'003}, hash.bits, target).front();
}

TEST(Hashes, AreTheSameInBatchesAndOnEveryTarget) {
  const TestKeys keys(777);
  for (const Hash* hash : Hashes()) {
    for (const KeyBatch batch : {keys.integers(), keys.strings()}) {
      const HashFunction plain = AnyFunction(*hash, 3, Targets().back());
      Values expected(batch.size());
      for (size_t i = 0; i < batch.size(); ++i)
        plain(batch.Slice(i, 1), &expected[i]);
      EXPECT_LE(
          std::bit_width(*std::max_element(expected.begin(), expected.end())),
          hash->bits);
      EXPECT_NE(Apply(AnyFunction(*hash, 4, Targets().back()), batch), expected)
          << hash->name << " ignores its seed";
      for (const Target& target : Targets()) {
        EXPECT_EQ(Apply(AnyFunction(*hash, 3, target), batch), expected)
            << hash->name << " on " << target.name;
      }
    }
  }
}

// Vector reads may reach past a string only where that cannot fault.
TEST(Hashes, ReadNoByteOutsideAString) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  char* const pages = static_cast<char*>(
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  for (size_t i = 0; i < page; ++i)
    pages[page + i] = static_cast<char>(i % 251);
  std::vector<std::string_view> at_the_edges = {std::string_view()};
  for (size_t size = 0; size < 200; ++size) {
    at_the_edges.emplace_back(pages + page, size);
    at_the_edges.emplace_back(pages + 2 * page - size, size);
  }
  const std::vector<std::string> copies(at_the_edges.begin(),
                                        at_the_edges.end());
  const std::vector<std::string_view> elsewhere(copies.begin(), copies.end());
  for (const Hash* hash : Hashes()) {
    for (const Target& target : Targets()) {
      const HashFunction function = AnyFunction(*hash, 3, target);
      EXPECT_EQ(Apply(function, at_the_edges), Apply(function, elsewhere))
          << hash->name << " on " << target.name;
    }
  }
  munmap(pages, 3 * page);
}

TEST(Hashes, UniversalOnesHaveTheirAlgebra) {
  const HashFunction multiply = Bind("multiply-shift", 9);
  const uint64_t a = ApplyToOne(multiply, uint64_t{1});
  EXPECT_EQ(a % 2, 1U);
  EXPECT_EQ(ApplyToOne(multiply, uint64_t{0x123456789abcdef}),
            a * 0x123456789abcdef);

  // Four keys that pair up in every byte cancel; that is why it is not 4-wise
  // independent.
  const Values values =
      Apply(Bind("tabulation", 9), Values{0x0103, 0x0104, 0x0203, 0x0204});
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), 4U);
  EXPECT_EQ(values[0] ^ values[1] ^ values[2] ^ values[3], 0U);
}

// A key as a number, mod p: Horner's rule from 1 for a string.
uint64_t PlainResidue(KeyBatch keys, size_t i, uint64_t base, uint64_t p) {
  if (!keys.has_strings()) return keys.integers()[i] % p;
  __uint128_t v = 1;
  for (const char byte : keys.strings()[i])
    v = (v * base + static_cast<uint8_t>(byte)) % p;
  return static_cast<uint64_t>(v);
}

bool IsPrime(uint64_t n) {
  for (uint64_t d = 2; d * d <= n; ++d) {
    if (n % d == 0) return false;
  }
  return n > 1;
}

// Where the draws of consecutive integers first stop counting up, mod range.
uint64_t PrimeOf(const HashFunction& draw, uint64_t range, uint64_t from) {
  uint64_t v = from;
  while (ApplyToOne(draw, v) == v % range) ++v;
  return v;
}

TEST(Division, IsTheKeyModuloDistinctPrimes) {
  struct Case {
    const char* name;
    uint64_t base;
    uint64_t range;
    uint64_t least_prime;
    uint64_t greatest_prime;
  };
  constexpr uint64_t kHuge = uint64_t{1} << 33;
  const TestKeys keys(300);
  for (const Case& c :
       {Case{"division", 256, 479'253, 479'253 - 1024, 479'253},
        Case{"division", 256, kHuge, kHuge - kHuge / 4096, kHuge},
        Case{"division", 256, 512, 1 << 15, 1 << 20},
        Case{"division", 256, 1000, 1 << 15, 1 << 20},
        Case{"division-small", 53, 479'253, 1000, 10'000},
        Case{"division-small", 53, 100, 1000, 10'000}}) {
    SCOPED_TRACE(testing::Message() << c.name << " in " << c.range);
    std::set<uint64_t> primes;
    for (const HashFunction& draw : BindDraws(c.name, Values(3, c.range))) {
      const uint64_t p = PrimeOf(draw, c.range, c.least_prime);
      EXPECT_TRUE(IsPrime(p) && p <= c.greatest_prime &&
                  primes.insert(p).second)
          << p;
      for (const KeyBatch batch : {keys.integers(), keys.strings()}) {
        const Values draws = Apply(draw, batch);
        for (size_t i = 0; i < batch.size(); ++i) {
          ASSERT_EQ(draws[i], PlainResidue(batch, i, c.base, p) % c.range);
        }
      }
    }
  }
}

TEST(CarterWegman, IsAffineModuloItsPrime) {
  constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;
  constexpr uint64_t kRange = 1'000'000'007;
  const HashFunction whole = BindDraws("carter-wegman", {kPrime}).front();
  const uint64_t b = ApplyToOne(whole, uint64_t{0});
  const __uint128_t a = (ApplyToOne(whole, uint64_t{1}) + kPrime - b) % kPrime;
  const TestKeys keys(300);
  for (const KeyBatch batch : {keys.integers(), keys.strings()}) {
    const Values draws =
        Apply(BindDraws("carter-wegman", {kRange}).front(), batch);
    for (size_t i = 0; i < batch.size(); ++i) {
      ASSERT_EQ(draws[i], static_cast<uint64_t>(
                              (a * PlainResidue(batch, i, 256, kPrime) + b) %
                              kPrime % kRange));
    }
  }
}

void ExpectError(const absl::Status& status, const char* part) {
  EXPECT_TRUE(absl::StrContains(status.message(), part)) << status;
}

TEST(Registry, RefusesWhatHasNoMeaning) {
  ExpectError(FindHash("xxh").status(), "did you mean 'xxh3'");
  ExpectError(FindScheme("dubble").status(), "did you mean 'double'");
  ExpectError(FindStrategy("division", "remix").status(),
              "only scheme is seeded");
  ExpectError(FindStrategy("crc32", "", 33).status(), "1 to 32 bits");
  ExpectError(FindStrategy("xxh3", "", 0).status(), "1 to 64 bits");
  ExpectError(FindTarget("MMX").status(), "no SIMD target 'MMX'");
  const auto zero = [](uint64_t, std::string_view) { return uint64_t{0}; };
  ExpectError(RegisterHash(MakeHash("xxh3", zero)).status(), "already");
  ExpectError(RegisterHash(MakeHash("a,b", zero)).status(), "letters");
  ExpectError(RegisterHash(MakeHash("wide", zero, 65)).status(), "65 bits");
}

}  // namespace
}  // namespace bloomlab
