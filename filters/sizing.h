// Sizing of Bloom filters: from any two of N, M and F to the third, and to the
// best K. FilterType::Size does the same for a filter of any type.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter_type.h"
#include "bloomlab/filters/layout.h"

namespace bloomlab {

// A Sizing, with the geometry spelled out.
struct Plan {
  const Layout* layout;
  Geometry geometry;  // Has M and K.
  uint64_t num_keys;
  double fpr;  // At num_keys.
};

// Without a strategy, for ideal hashing. With one, F also counts the keys that
// the strategy cannot tell apart.
absl::StatusOr<Plan> MakePlan(const Layout& layout, const Goal& goal,
                              const std::optional<Strategy>& strategy = {});

// In split512, the fastest layout, unless it cannot meet the goal or takes over
// 1.5 times the memory of classic (and over 4 KiB); then in classic.
absl::StatusOr<Sizing> SizeInDefaultLayout(const Goal& goal,
                                           const Strategy& strategy);

}  // namespace bloomlab
