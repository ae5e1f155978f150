// A filter as a user asks for it, by names and goals.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter_type.h"

namespace bloomlab {

// Not 0, which other programs use. Keys that were sharded by the filter's own
// hash and seed share their top hash bits, and would fill only a part of the
// filter: one shard of eight gave F = 98% in place of 1%. A fixed value keeps
// builds repeatable and mergeable.
inline constexpr uint64_t kDefaultSeed = 0xb1001ab5eed5;

// The fastest hash that passes every quality test, on any CPU with AES
// instructions.
inline constexpr char kDefaultHash[] = "aes";

struct FilterOptions {
  // Any two of the first three, with K if you like (see Goal), or just num_bits
  // and k. num_bits is a ceiling, rounded down to whole blocks.
  std::optional<uint64_t> num_keys = {};
  std::optional<double> fpr = {};
  std::optional<uint64_t> num_bits = {};
  std::optional<int> k = {};

  // Names as in `bloomlab list`; an empty one means the default.
  std::string layout = {};
  std::string hash = kDefaultHash;
  std::string scheme = {};
  // By default DefaultSeed(). If one filter's answers choose the keys of
  // another, as in a cascade, give each a seed of its own.
  std::optional<uint64_t> seed = {};
  std::optional<int> hash_bits = {};  // Keeps only the hash's low bits.
  std::string target = {};
};

// Which filter the options ask for, with its N and F. Allocates nothing.
absl::StatusOr<Sizing> Resolve(const FilterOptions& options);

// kDefaultSeed, or 0 for Parquet's combination, whose format fixes the seed.
uint64_t DefaultSeed(const FilterSpec& spec);

}  // namespace bloomlab
