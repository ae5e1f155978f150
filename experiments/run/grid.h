// From the axes of a grid to its points.
//
// The size of a point comes from N with one of m, bits-per-key and fpr, or from
// m with one of the other two. M is rounded up to whole blocks, K defaults to
// the best, and both assume ideal hashing, so that every hash meets the same
// filter. The name "all" stands for every layout, hash or scheme.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {

// The most points that the axes of a grid may span.
inline constexpr uint64_t kMaxGridPoints = 1'000'000;

// layout, hash, scheme, hash-bits, keys, n, m, bits-per-key, fpr and k.
std::vector<Option> AxisOptions();

struct Point {
  const Layout* layout;
  Geometry geometry;
  uint64_t num_keys;
  Strategy strategy = {};
  std::string keys = {};  // As written: a generator or a file.
  // What was asked for, where that gave the size.
  std::optional<double> bits_per_key = {};
  std::optional<double> fpr = {};
};

// How many points were left out for each reason.
using LeftOut = std::map<std::string, uint64_t>;

// One line a reason.
std::string DescribeLeftOut(const LeftOut& left_out);

// The distinct points, in an order that depends on the grid alone. Those that
// have no meaning, such as split256 with K = 3, are counted in `left_out`, so
// none may remain. Absent axes are classic, xxh3, its default scheme, random.
absl::StatusOr<std::vector<Point>> ExpandGrid(const Settings& grid,
                                              LeftOut& left_out);

// The values of the keys axis. A file's name may hold commas.
absl::StatusOr<std::vector<std::string>> KeysAxis(const Settings& grid);

absl::StatusOr<std::vector<const Layout*>> LayoutAxis(const Settings& grid);

// The hash, scheme and hash-bits axes alone. A combination without meaning is
// an error in its place.
absl::StatusOr<std::vector<absl::StatusOr<Strategy>>> StrategyAxes(
    const Settings& grid);

}  // namespace bloomlab
