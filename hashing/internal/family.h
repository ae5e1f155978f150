// What a file in hashing/families/ provides: a class with
//
//   static constexpr HashTraits kTraits;
//   explicit Family(uint64_t seed);
//   uint64_t operator()(std::string_view key) const;
//   template <Lanes V> V operator()(V key) const;  // or only for uint64_t
//
// and, if it can, `V64 OfStrings(...)` for a vector of strings at a time.
//
// A family that gives draws has, in place of the constructor,
//
//   static std::vector<Family> ForRanges(seed, ranges, hash_bits);

#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace bloomlab {

// For hashes whose branches depend on a short key's exact length.
inline constexpr std::array<uint32_t, 19> kEveryShortLength = {
    2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 31, 47, 63, 79};

// The form of a registry.
template <class... Types>
struct TypeList {};

struct HashTraits {
  const char* name;
  const char* summary;
  int bits = 64;
  bool stable = true;
  const char* former_name = "";       // See Hash.
  bool takes_string_objects = false;  // See Hash; it doubles the code.
  // The rising lengths after which the hash of a string takes another path.
  // A batch is hashed class by class, so that these branches are predicted.
  std::span<const uint32_t> length_classes = kEveryShortLength;
};

}  // namespace bloomlab
