// Hash families and their registry.
//
//   const Hash* xxh3 = *FindHash("xxh3");
//   HashFunction function = xxh3->bind(/*seed=*/42, Targets().front());
//   function(keys, hashes.data());
//
// A hash of your own, usable by its name from then on:
//
//   RegisterHash(MakeHash("mine", [](uint64_t seed, std::string_view key) {
//     return MyHash(key.data(), key.size(), seed);
//   }));

#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/hashing/key_batch.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

static_assert(std::endian::native == std::endian::little,
              "bloomlab needs a little-endian machine");

// Writes one value for each key of a batch of any size. Thread-safe.
using HashFunction = std::function<void(KeyBatch keys, uint64_t* values)>;

struct Hash {
  std::string name = {};
  std::string summary = {};  // One line, for `bloomlab list`.
  int bits = 64;             // Values lie in [0, 2^bits).
  // Whether every process and platform gets the same values.
  bool stable = true;
  // Set if a corrected function has taken over this one's name. A retired hash
  // serves stored filters and runs, and is left out of Hashes().
  std::string former_name = {};
  // Whether its functions also take KeyBatch::OfStringObjects.
  bool takes_string_objects = false;

  // The member of the family that a seed selects. Empty for a family that
  // gives draws directly.
  std::function<HashFunction(uint64_t seed, const Target& target)> bind = {};

  // For the division families, whose primes depend on the range: function i
  // draws from [0, ranges[i]), using the low `hash_bits` bits of its residue.
  std::function<std::vector<HashFunction>(uint64_t seed,
                                          std::span<const uint64_t> ranges,
                                          int hash_bits, const Target& target)>
      bind_draws = {};

  // If those functions take the key modulo a prime: the least and the greatest
  // prime that one of `num_draws` functions may have for this range.
  std::pair<uint64_t, uint64_t> (*moduli)(uint64_t range,
                                          size_t num_draws) = nullptr;

  // Such a family has `seeded` as its only scheme.
  bool gives_draws() const { return !bind; }
};

// The built-in families, xxh3 first, then those registered since.
// The pointers stay valid for the life of the process.
std::vector<const Hash*> Hashes();
// Also finds retired hashes.
absl::StatusOr<const Hash*> FindHash(std::string_view name);

// Today's name of the function that version 1 of the filter file and of the run
// folder calls `name`: "aes-v1" for "aes", and "xxh3" for "xxh3".
std::string HashOfVersion1(std::string_view name);

// Fails if the name is taken, or is not 1 to 32 letters, digits and "-_.".
absl::StatusOr<const Hash*> RegisterHash(Hash hash);

// The 8 little-endian bytes as which hashes of bytes see an integer key.
inline std::string_view BytesOf(const uint64_t& key) {
  return {reinterpret_cast<const char*>(&key), sizeof(key)};
}

// A family from a thread-safe `uint64_t functor(uint64_t seed, string_view
// key)`. Integers go to `functor(seed, uint64_t key)` if there is one, and are
// otherwise hashed as BytesOf(key).
template <class Functor>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the name is moved.
Hash MakeHash(std::string name, Functor functor, int bits = 64,
              bool stable = true) {
  auto bind = [functor](uint64_t seed, const Target&) -> HashFunction {
    return [functor, seed](KeyBatch keys, uint64_t* values) {
      keys.ForEach([&]<class Key>(Key key) {
        if constexpr (std::invocable<const Functor&, uint64_t, Key>) {
          *values++ = functor(seed, key);
        } else {
          *values++ = functor(seed, BytesOf(key));
        }
      });
    };
  };
  return {.name = std::move(name),
          .summary = "supplied by the user",
          .bits = bits,
          .stable = stable,
          .bind = bind};
}

}  // namespace bloomlab
