// Sizing: from any two of N, M and F to the third, and to the best K.

#ifndef BLOOMLAB_FILTERS_SIZING_H_
#define BLOOMLAB_FILTERS_SIZING_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {

// Below this, F would come near the end of a double's range.
inline constexpr double kMinFpr = 1e-100;

// N and F:    the least M whose exact F meets the target.
// N and M:    the F that results.
// M and F:    the largest N.
// N, F and M: as N and F, but an error if that takes more than M.
// M and K:    the N that sets half of the bits.
// M is a ceiling, rounded down to whole blocks. K is the best one unless given.
struct Goal {
  std::optional<uint64_t> num_keys = {};
  std::optional<double> fpr = {};
  std::optional<uint64_t> num_bits = {};
  std::optional<int> k = {};
};

struct Plan {
  const Layout* layout;
  Geometry geometry;  // Has M and K.
  uint64_t num_keys;
  double fpr;  // Exact, at num_keys.
};

// Without a strategy, for ideal hashing. With one, F also counts the keys that
// the strategy cannot tell apart.
absl::StatusOr<Plan> MakePlan(const Layout& layout, const Goal& goal,
                              const std::optional<Strategy>& strategy = {});

// The same in the default layout: split512, the fastest, unless it cannot meet
// the goal or takes over 1.5 times the memory of classic (and over 4 KiB).
absl::StatusOr<Plan> MakeDefaultPlan(const Goal& goal,
                                     const Strategy& strategy);

// The F that a filter can promise with this strategy and a good hash: the exact
// F, and the floor of the bits that really tell keys apart. For `double` and
// `enhanced` that floor is an estimate.
double PromisedFpr(const Layout& layout, const Geometry& geometry,
                   uint64_t num_keys, const Strategy& strategy);

}  // namespace bloomlab

#endif  // BLOOMLAB_FILTERS_SIZING_H_
