// The options with which `plan` and `filter build` size a filter, and the JSON
// in which `plan` and `filter info` describe one.

#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/filters/sizing.h"

namespace bloomlab {

// --n, --fpr, --m, --memory, --bits-per-key and --k, and then `others`.
std::vector<Option> SizeOptionsAnd(const std::vector<Option>& others);

// Whether --m, --memory or --bits-per-key is given.
bool HasMemoryFlag(const Settings& arguments);

// `default_keys` stands in for an absent --n.
absl::StatusOr<Goal> ParseGoal(const Settings& arguments,
                               std::optional<uint64_t> default_keys = {});

// Of --hash, --scheme and --hash-bits.
absl::StatusOr<Strategy> ParseStrategy(const Settings& arguments);

nlohmann::ordered_json PlanToJson(const Sizing& sizing);

}  // namespace bloomlab
