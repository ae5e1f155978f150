#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/filters/filter_options.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

int CountMemoryFlags(const Settings& arguments) {
  return arguments.Has("m") + arguments.Has("memory") +
         arguments.Has("bits-per-key");
}

absl::StatusOr<std::optional<uint64_t>> ParseMemory(
    const Settings& arguments, std::optional<uint64_t> num_keys) {
  if (CountMemoryFlags(arguments) > 1) {
    return BadInput("give only one of --m, --memory and --bits-per-key");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const auto bytes,
                            arguments.Get("memory", ParseBytes));
  if (bytes > kMaxBits / 8) {
    return BadInput("--memory is above the limit of 128 GiB (2^40 bits)");
  }
  if (bytes) return *bytes * 8;

  BLOOMLAB_ASSIGN_OR_RETURN(const auto bits_per_key,
                            arguments.Get("bits-per-key", ParseNumber));
  if (!bits_per_key) return arguments.Get("m", ParseBits);
  if (!num_keys) {
    return BadInput("--bits-per-key gives no size without --n");
  }
  // Rounding keeps 9.6 * 1000 from becoming 9599.
  const double bits =
      std::round(*bits_per_key * static_cast<double>(*num_keys));
  if (bits < 1 || bits > static_cast<double>(kMaxBits)) {
    return BadInput("--bits-per-key gives M = %g, outside 1 to 2^40 bits",
                    bits);
  }
  return static_cast<uint64_t>(bits);
}

}  // namespace

std::vector<Option> SizeOptionsAnd(const std::vector<Option>& others) {
  std::vector<Option> options = {
      {"--n", "N", "Distinct keys: 1e6 or 10M"},
      {"--fpr", "F", "False-positive rate: 0.01 or 1%"},
      {"--m", "BITS", "At most this many bits, rounded down to whole blocks"},
      {"--memory", "SIZE", "The same in bytes: 256MB or 1GiB"},
      {"--bits-per-key", "C", "The same as M/N"},
      {"--k", "K", "Bits set per key (default: the best)"}};
  options.append_range(others);
  return options;
}

bool HasMemoryFlag(const Settings& arguments) {
  return CountMemoryFlags(arguments) > 0;
}

absl::StatusOr<Goal> ParseGoal(const Settings& arguments,
                               std::optional<uint64_t> default_keys) {
  Goal goal;
  BLOOMLAB_ASSIGN_OR_RETURN(goal.num_keys, arguments.Get("n", ParseCount));
  if (goal.num_keys == 0) return BadInput("--n must be at least 1");
  if (!goal.num_keys) goal.num_keys = default_keys;
  BLOOMLAB_ASSIGN_OR_RETURN(goal.fpr, arguments.Get("fpr", ParseProbability));
  BLOOMLAB_ASSIGN_OR_RETURN(goal.num_bits,
                            ParseMemory(arguments, goal.num_keys));
  BLOOMLAB_ASSIGN_OR_RETURN(goal.k, arguments.GetInt("k", 1, kMaxK));
  return goal;
}

absl::StatusOr<Strategy> ParseStrategy(const Settings& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<int> hash_bits,
                            arguments.GetInt("hash-bits", 1, 64));
  return FindStrategy(arguments.Text("hash", kDefaultHash),
                      arguments.Text("scheme"), hash_bits);
}

nlohmann::ordered_json PlanToJson(const Sizing& sizing) {
  const auto& [type, num_bits, k, strategy] = sizing.spec;
  nlohmann::ordered_json textbook;
  if (type->AsBloom() != nullptr)
    textbook = TextbookFpr(num_bits, sizing.num_keys, k);
  return {{"layout", type->name},
          {"n", sizing.num_keys},
          {"m", num_bits},
          {"k", k},
          {"fpr", sizing.fpr},
          {"fpr_textbook", textbook},
          {"bits_per_key", static_cast<double>(num_bits) /
                               static_cast<double>(sizing.num_keys)},
          {"bytes", (num_bits + 7) / 8}};
}

}  // namespace bloomlab
