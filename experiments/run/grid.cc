#include "bloomlab/experiments/run/grid.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ranges>
#include <set>
#include <utility>

namespace bloomlab {
namespace {

// An axis that was not given has the one value "none".
template <class T>
std::vector<std::optional<T>> OrNone(const auto& values) {
  if (values.empty()) return {std::nullopt};
  return {values.begin(), values.end()};
}

// The names on an axis, or the fallback, with "all" spelled out.
template <class Named>
absl::StatusOr<std::vector<std::string>> Names(const Settings& grid,
                                               std::string_view axis,
                                               std::string_view fallback,
                                               const std::vector<Named>& all,
                                               auto name_of, auto find) {
  BLOOMLAB_ASSIGN_OR_RETURN(std::vector<std::string> names, grid.GetAll(axis));
  for (const std::string& name : names) {
    if (name != "all") BLOOMLAB_RETURN_IF_ERROR(find(name).status());
  }
  if (names.empty()) names.emplace_back(fallback);
  if (!std::ranges::contains(names, "all")) return names;
  return all | std::views::transform(name_of) |
         std::ranges::to<std::vector<std::string>>();
}

auto LayoutNames(const Settings& grid, std::string_view fallback) {
  return Names(grid, "layout", fallback, FilterTypes(), &FilterType::name,
               FindFilterType);
}

auto HashNames(const Settings& grid, std::string_view fallback) {
  return Names(grid, "hash",
               fallback.empty() ? Hashes().front()->name : fallback, Hashes(),
               &Hash::name, FindHash);
}

auto SchemeNames(const Settings& grid, std::string_view fallback) {
  return Names(grid, "scheme", fallback, Schemes(), &SchemeInfo::name,
               FindScheme);
}

// One combination of the axes that give the size.
struct Size {
  std::optional<uint64_t> n;
  std::optional<uint64_t> m;
  std::optional<double> bits_per_key;
  std::optional<double> fpr;
  std::optional<int> k;
};

absl::StatusOr<double> ParsePositive(std::string_view text) {
  BLOOMLAB_ASSIGN_OR_RETURN(const double value, ParseNumber(text));
  if (value > 0) return value;
  return BadInput("'%s' must be above 0", text);
}

// The sizes, unless they and `others` points of each are too many.
absl::StatusOr<std::vector<Size>> SizeAxes(const Settings& grid,
                                           double others) {
  BLOOMLAB_ASSIGN_OR_RETURN(auto ns, grid.GetAll("n", ParseCount, 1, kMaxKeys));
  BLOOMLAB_ASSIGN_OR_RETURN(auto ms, grid.GetAll("m", ParseBits, 1, kMaxBits));
  BLOOMLAB_ASSIGN_OR_RETURN(auto cs,
                            grid.GetAll("bits-per-key", ParsePositive));
  BLOOMLAB_ASSIGN_OR_RETURN(auto fs, grid.GetAll("fpr", ParseProbability));
  BLOOMLAB_ASSIGN_OR_RETURN(auto ks, grid.GetAll("k", ParseCount, 1, kMaxK));
  const int given = grid.Has("n") + grid.Has("m") + grid.Has("bits-per-key") +
                    grid.Has("fpr");
  if (given != 2 || !(grid.Has("n") || grid.Has("m"))) {
    return BadInput(
        "give the size as --n with one of --m, --bits-per-key and --fpr, or "
        "as --m with one of the last two");
  }
  double points = others;
  for (const size_t values :
       {ms.size(), ns.size(), cs.size(), fs.size(), ks.size()}) {
    points *= static_cast<double>(std::max<size_t>(values, 1));
  }
  if (points > kMaxGridPoints) {
    return BadInput("the grid has %.3g points, and the limit is %s", points,
                    FormatCount(kMaxGridPoints));
  }
  std::vector<Size> sizes;
  for (const auto& [m, n, c, f, k] : std::views::cartesian_product(
           OrNone<uint64_t>(ms), OrNone<uint64_t>(ns), OrNone<double>(cs),
           OrNone<double>(fs), OrNone<int>(ks))) {
    sizes.push_back({n, m, c, f, k});
  }
  return sizes;
}

uint64_t RoundUp(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

// The same size with bits-per-key turned into N or M.
absl::StatusOr<Size> WithoutBitsPerKey(Size size) {
  if (!size.bits_per_key) return size;
  // The slack keeps 9.6 * 1000 from becoming 9601.
  const double value = size.n ? std::ceil(static_cast<double>(*size.n) *
                                          *size.bits_per_key * (1 - 1e-15))
                              : std::floor(static_cast<double>(*size.m) /
                                           *size.bits_per_key * (1 + 1e-15));
  const uint64_t most = size.n ? kMaxBits : kMaxKeys;
  if (value < 1 || value > static_cast<double>(most)) {
    return BadInput("at %g bits per key, %s is outside the limits, 1 to %s",
                    *size.bits_per_key, size.n ? "M" : "N", FormatCount(most));
  }
  (size.n ? size.m : size.n) = static_cast<uint64_t>(value);
  return size;
}

// A point that still lacks its strategy and keys.
absl::StatusOr<Point> MakeShape(const FilterType& type, const Size& asked) {
  if (asked.k && !type.CheckParameter(*asked.k).ok()) {
    // Without the K at fault, all of a layout's points share one reason.
    const std::string reason(type.CheckParameter(*asked.k).message());
    return BadInput("%s", reason.substr(0, reason.rfind(", not ")));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(Size size, WithoutBitsPerKey(asked));
  if (size.m)
    size.m =
        RoundUp(*size.m, type.BitsStep(size.k.value_or(type.parameter_step)));
  if (!size.n || !size.m || !size.k || type.fills_up) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Sizing sizing,
                              type.Size({size.n, size.fpr, size.m, size.k}));
    size.n = sizing.num_keys;
    size.k = sizing.spec.parameter;
    size.m =
        RoundUp(size.m.value_or(sizing.spec.num_bits), type.BitsStep(*size.k));
  }
  const FilterSpec spec = {&type, *size.m, *size.k};
  BLOOMLAB_RETURN_IF_ERROR(type.Check(spec));
  return Point{.spec = spec,
               .num_keys = *size.n,
               .asked = {asked.m, asked.bits_per_key, asked.fpr}};
}

// Sizes that round to the same filter give one shape.
std::vector<Point> MakeShapes(const FilterType& type,
                              const std::vector<Size>& sizes,
                              uint64_t points_each, LeftOut& left_out) {
  std::vector<Point> shapes;
  std::set<std::pair<uint64_t, FilterSpec>> seen;
  for (const Size& size : sizes) {
    const absl::StatusOr<Point> shape = MakeShape(type, size);
    if (!shape.ok()) {
      left_out[std::string(shape.status().message())] += points_each;
    } else if (seen.emplace(shape->num_keys, shape->spec).second) {
      shapes.push_back(*shape);
    } else {
      left_out["the size rounds to the same filter as another"] += points_each;
    }
  }
  return shapes;
}

// Adds a grid's points, whose keys are not opened yet.
absl::Status AddPoints(const Settings& grid, size_t index,
                       std::vector<Point>& points, LeftOut& left_out) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto types, LayoutAxis(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto strategies, StrategyAxes(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto sources, KeysAxis(grid));
  const uint64_t per_shape = strategies.size() * sources.size();
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::vector<Size> sizes,
      SizeAxes(grid, static_cast<double>(per_shape * types.size())));
  for (const FilterType* type : types) {
    const std::vector<Point> shapes =
        MakeShapes(*type, sizes, per_shape, left_out);
    for (const auto& [strategy, keys, shape] :
         std::views::cartesian_product(strategies, sources, shapes)) {
      const absl::Status fits =
          strategy.ok() ? type->CheckStrategy(*strategy) : strategy.status();
      if (!fits.ok()) {
        ++left_out[std::string(fits.message())];
        continue;
      }
      Point& point = points.emplace_back(shape);
      point.spec.strategy = *strategy;
      point.keys_name = keys;
      point.grid = index;
    }
  }
  if (points.size() <= kMaxGridPoints) return absl::OkStatus();
  return BadInput("the suite has more than the limit of %s points",
                  FormatCount(kMaxGridPoints));
}

absl::Status OpenKeysOf(std::vector<Point>& points,
                        const std::vector<Settings>& grids, KeyCache& keys) {
  // At least half of a file's sample is left for absent keys.
  std::map<std::string, uint64_t> sample_sizes;
  for (const Point& point : points) {
    uint64_t& size = sample_sizes[point.keys_name];
    size = std::max({size, kDefaultSampleKeys, 2 * point.num_keys});
  }
  const auto same_keys = [](const Point& a, const Point& b) {
    return a.grid == b.grid && a.keys_name == b.keys_name;
  };
  for (const auto alike : points | std::views::chunk_by(same_keys)) {
    const std::string& name = alike.front().keys_name;
    BLOOMLAB_ASSIGN_OR_RETURN(
        const OpenedKeys* opened,
        keys.Open(name, grids[alike.front().grid], sample_sizes[name]));
    for (Point& point : alike) point.keys = opened->source.get();
  }
  if (points.empty() || !keys.checksums().empty()) return absl::OkStatus();
  for (const Option& flag : KeyFlags()) {
    if (std::ranges::any_of(grids, [&](const Settings& grid) {
          return grid.Has(flag.key());
        })) {
      return BadInput("%s is for key files, but %s is a generator", flag.name,
                      points.front().keys_name);
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Option> AxisOptions() {
  constexpr Option::Kind kList = Option::kList;
  std::vector<Option> options = {
      {"--layout", "NAMES", "Layouts, or all", kList},
      {"--hash", "NAMES", "Hashes, or all (default: xxh3)", kList},
      {"--scheme", "NAMES", "Schemes, or all (default: the hash's own)", kList},
      {"--hash-bits", "B", "Keep only the low B bits of each hash", kList},
      {"--keys", "KEYS", "Generators, files or - (default: random)", kList},
      {"--n", "N", "Keys in the filter: 1e4,1e6 or 1e3..1e6:x10", kList},
      {"--m", "BITS", "Size: 1e7 or 24KiB, rounded up to whole blocks", kList},
      {"--bits-per-key", "C", "Size as M/N: 6,8,10 or 4..32:2", kList},
      {"--fpr", "F", "Size as the least M that gives this F: 1%", kList},
      {"--k", "K", "Bits set per key: 1..12 (default: the best)", kList}};
  options.append_range(KeyFlags());
  return options;
}

std::string DescribeLeftOut(const LeftOut& left_out) {
  constexpr size_t kMaxLines = 12;
  std::string text;
  size_t lines = 0;
  for (const auto& [reason, points] : left_out) {
    if (lines++ == kMaxLines) {
      return text + absl::StrFormat("Left out points for %d reasons in all\n",
                                    left_out.size());
    }
    absl::StrAppendFormat(&text, "Left out %s point%s: %s\n",
                          FormatCount(points), points == 1 ? "" : "s", reason);
  }
  return text;
}

absl::StatusOr<std::vector<std::string>> KeysAxis(const Settings& grid) {
  if (!grid.Has("keys")) return std::vector<std::string>{"random"};
  std::vector<std::string> names;
  for (const std::string& text : grid.Texts("keys")) {
    absl::StatusOr<std::vector<std::string>> items =
        std::vector<std::string>{text};
    if (std::error_code error; !std::filesystem::exists(text, error)) {
      items = SplitList(text);
    }
    if (!items.ok()) return Settings::Error("keys", items.status());
    for (const std::string& item : *items) {
      if (!std::ranges::contains(names, item)) names.push_back(item);
    }
  }
  return names;
}

absl::StatusOr<std::vector<const FilterType*>> LayoutAxis(
    const Settings& grid, std::string_view fallback) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto names, LayoutNames(grid, fallback));
  std::vector<const FilterType*> types;
  for (const std::string& name : names) {
    BLOOMLAB_ASSIGN_OR_RETURN(types.emplace_back(), FindFilterType(name));
  }
  return types;
}

absl::StatusOr<std::vector<absl::StatusOr<Strategy>>> StrategyAxes(
    const Settings& grid, std::string_view fallback) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto hashes, HashNames(grid, fallback));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto schemes, SchemeNames(grid, fallback));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto widths,
                            grid.GetAll("hash-bits", ParseCount, 1, 64));
  std::vector<absl::StatusOr<Strategy>> strategies;
  for (const auto& [hash, scheme, width] :
       std::views::cartesian_product(hashes, schemes, OrNone<int>(widths))) {
    strategies.push_back(FindStrategy(hash, scheme, width));
  }
  return strategies;
}

absl::Status SpellOutNames(Settings& grid) {
  BLOOMLAB_ASSIGN_OR_RETURN(grid.values["layout"],
                            LayoutNames(grid, "classic"));
  BLOOMLAB_ASSIGN_OR_RETURN(grid.values["hash"], HashNames(grid, ""));
  if (!grid.Has("scheme")) return absl::OkStatus();
  BLOOMLAB_ASSIGN_OR_RETURN(grid.values["scheme"], SchemeNames(grid, ""));
  return absl::OkStatus();
}

absl::Status ForEachGrid(const std::vector<Settings>& grids,
                         const std::function<absl::Status(size_t)>& visit) {
  if (grids.size() == 1) return visit(0);
  for (size_t i = 0; i < grids.size(); ++i) {
    BLOOMLAB_RETURN_IF_ERROR(WithContext(
        "grid " + grids[i].Text("name", std::to_string(i + 1)), visit(i)));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Point>> ExpandGrids(
    const std::vector<Settings>& grids, KeyCache& keys, LeftOut& left_out) {
  std::vector<Point> points;
  BLOOMLAB_RETURN_IF_ERROR(ForEachGrid(grids, [&](size_t i) {
    return AddPoints(grids[i], i, points, left_out);
  }));
  BLOOMLAB_RETURN_IF_ERROR(OpenKeysOf(points, grids, keys));
  return points;
}

}  // namespace bloomlab
