// From the axes of a grid to its points.
//
// The size of a point comes from N with one of m, bits-per-key and fpr, or from
// m with one of the other two. M is rounded up to whole blocks, K defaults to
// the best, and both assume ideal hashing, so that every hash meets the same
// filter. The name "all" stands for every layout, hash or scheme.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/key_cache.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/filters/filter_type.h"

namespace bloomlab {

// The most points that the grids of a run may span.
inline constexpr uint64_t kMaxGridPoints = 1'000'000;

// layout, hash, scheme, hash-bits, keys, n, m, bits-per-key, fpr and k, and
// then KeyFlags().
std::vector<Option> AxisOptions();

// The size as it was asked for, before rounding to whole blocks.
struct AskedSize {
  std::optional<uint64_t> num_bits = {};    // The column m_target.
  std::optional<double> bits_per_key = {};  // The column bits_per_key.
  std::optional<double> fpr = {};           // The column fpr_target.
};

struct Point {
  FilterSpec spec;
  uint64_t num_keys;
  const KeySource* keys = nullptr;
  std::string keys_name = {};  // As the user wrote it.
  AskedSize asked = {};
  size_t grid = 0;  // The index of its grid.
};

// How many points were left out for each reason.
using LeftOut = std::map<std::string, uint64_t>;

// One line per reason.
std::string DescribeLeftOut(const LeftOut& left_out);

// Calls visit(i) for each grid. An error names the grid, if there are several.
absl::Status ForEachGrid(const std::vector<Settings>& grids,
                         const std::function<absl::Status(size_t)>& visit);

// Each grid's distinct points, in an order that depends on the grids alone.
// Those without meaning, such as split256 with K = 3, are counted in
// `left_out`, so none may remain. Absent axes are classic, xxh3, its default
// scheme and random. Keys are opened once every grid has been checked.
absl::StatusOr<std::vector<Point>> ExpandGrids(
    const std::vector<Settings>& grids, KeyCache& keys, LeftOut& left_out);

// Single axes, for commands that choose their own sizes. `fallback` stands for
// an absent axis, and may be "all".
absl::StatusOr<std::vector<const FilterType*>> LayoutAxis(
    const Settings& grid, std::string_view fallback = "classic");
// Hash, scheme and hash-bits. A combination without meaning is an error in its
// place. FilterType::CheckStrategy says which of the others a type takes.
absl::StatusOr<std::vector<absl::StatusOr<Strategy>>> StrategyAxes(
    const Settings& grid, std::string_view fallback = "");
// A file's name may hold commas.
absl::StatusOr<std::vector<std::string>> KeysAxis(const Settings& grid);

// Spells out "all" and the default layout and hash, so that a stored grid means
// the same to a release with other names or defaults.
absl::Status SpellOutNames(Settings& grid);

}  // namespace bloomlab
