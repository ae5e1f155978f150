#include "bloomlab/experiments/run/grid.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <tuple>

#include "bloomlab/filters/sizing.h"

namespace bloomlab {
namespace {

// An axis that was not given has the one value "none".
template <class T>
using Axis = std::vector<std::optional<T>>;

template <class T, class From>
absl::StatusOr<Axis<T>> ToAxis(
    const absl::StatusOr<std::vector<From>>& values) {
  if (!values.ok()) return values.status();
  return values->empty() ? Axis<T>(1) : Axis<T>(values->begin(), values->end());
}

// The names on an axis, checked against `all`, or the fallback.
absl::StatusOr<std::vector<std::string>> Names(
    const Settings& grid, std::string_view axis,
    const std::vector<std::string>& all, const std::string& fallback) {
  BLOOMLAB_ASSIGN_OR_RETURN(std::vector<std::string> names, grid.GetAll(axis));
  if (names.empty()) return std::vector<std::string>{fallback};
  for (const std::string& name : names) {
    if (name != "all" && std::count(all.begin(), all.end(), name) == 0) {
      return UnknownName(axis, name, all);
    }
  }
  return std::count(names.begin(), names.end(), "all") > 0 ? all : names;
}

// One combination of the axes that give the size.
struct Size {
  std::optional<uint64_t> n;
  std::optional<uint64_t> m;
  std::optional<double> bits_per_key;
  std::optional<double> fpr;
  std::optional<int> k;
};

absl::StatusOr<double> ParseBitsPerKey(std::string_view text) {
  BLOOMLAB_ASSIGN_OR_RETURN(const double value, ParseNumber(text));
  if (value > 0) return value;
  return BadInput("'%s' must be above 0", text);
}

// The sizes, unless they and `others` points of each are too many.
absl::StatusOr<std::vector<Size>> SizeAxes(const Settings& grid,
                                           double others) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto ns, ToAxis<uint64_t>(grid.GetAll(
                                               "n", ParseCount, 1, kMaxKeys)));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto ms, ToAxis<uint64_t>(grid.GetAll(
                                               "m", ParseBits, 1, kMaxBits)));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto cs,
      ToAxis<double>(grid.GetAll("bits-per-key", ParseBitsPerKey)));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto fs, ToAxis<double>(grid.GetAll("fpr", ParseProbability)));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto ks, ToAxis<int>(grid.GetAll("k", ParseCount, 1, kMaxK)));
  const int given = grid.Has("n") + grid.Has("m") + grid.Has("bits-per-key") +
                    grid.Has("fpr");
  if (given != 2 || !(grid.Has("n") || grid.Has("m"))) {
    return BadInput(
        "give the size as --n with one of --m, --bits-per-key and --fpr, or "
        "as --m with one of the last two");
  }
  const double points =
      others * static_cast<double>(ns.size() * ms.size() * cs.size() *
                                   fs.size() * ks.size());
  if (points > kMaxGridPoints) {
    return BadInput("the grid has %.3g points, and the limit is %s", points,
                    FormatCount(kMaxGridPoints));
  }
  std::vector<Size> sizes;
  for (const auto& m : ms) {
    for (const auto& n : ns) {
      for (const auto& c : cs) {
        for (const auto& f : fs) {
          for (const auto& k : ks) sizes.push_back({n, m, c, f, k});
        }
      }
    }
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
    return BadInput("at %g bits a key, %s is outside the limits, 1 to %s",
                    *size.bits_per_key, size.n ? "M" : "N", FormatCount(most));
  }
  (size.n ? size.m : size.n) = static_cast<uint64_t>(value);
  return size;
}

// A point that still lacks its strategy and keys.
absl::StatusOr<Point> MakeShape(const Layout& layout, const Size& asked) {
  if (asked.k && !layout.CheckParameter(*asked.k).ok()) {
    // Without the K at fault, all of a layout's points share one reason.
    const std::string reason(layout.CheckParameter(*asked.k).message());
    return BadInput("%s", reason.substr(0, reason.rfind(", not ")));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(Size size, WithoutBitsPerKey(asked));
  if (size.m) size.m = RoundUp(*size.m, layout.BitsStep(size.k.value_or(1)));
  if (!size.n || !size.m || !size.k) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Plan plan,
                              MakePlan(layout, {.num_keys = size.n,
                                                .fpr = size.fpr,
                                                .num_bits = size.m,
                                                .k = size.k}));
    size.n = plan.num_keys;
    size.k = plan.geometry.k;
    size.m = RoundUp(size.m.value_or(plan.geometry.num_bits()),
                     layout.BitsStep(*size.k));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Geometry geometry,
                            layout.MakeGeometry(*size.m, *size.k));
  return Point{.layout = &layout,
               .geometry = geometry,
               .num_keys = *size.n,
               .bits_per_key = size.bits_per_key,
               .fpr = size.fpr};
}

// Sizes that round to the same filter give one shape.
std::vector<Point> MakeShapes(const Layout& layout,
                              const std::vector<Size>& sizes,
                              uint64_t points_each, LeftOut& left_out) {
  std::vector<Point> shapes;
  std::set<std::tuple<uint64_t, uint64_t, int>> seen;
  for (const Size& size : sizes) {
    const absl::StatusOr<Point> shape = MakeShape(layout, size);
    if (!shape.ok()) {
      left_out[std::string(shape.status().message())] += points_each;
    } else if (seen.emplace(shape->num_keys, shape->geometry.num_bits(),
                            shape->geometry.k)
                   .second) {
      shapes.push_back(*shape);
    } else {
      left_out["the size rounds to the same filter as another"] += points_each;
    }
  }
  return shapes;
}

}  // namespace

std::vector<Option> AxisOptions() {
  constexpr Option::Kind kList = Option::kList;
  return {
      {"--layout", "NAMES", "Layouts, or all", kList},
      {"--hash", "NAMES", "Hashes, or all (default: xxh3)", kList},
      {"--scheme", "NAMES", "Schemes, or all (default: the hash's own)", kList},
      {"--hash-bits", "B", "Keep only the low B bits of each hash", kList},
      {"--keys", "KEYS", "Generators, files or - (default: random)", kList},
      {"--n", "N", "Keys in the filter: 1e4,1e6 or 1e3..1e6:x10", kList},
      {"--m", "BITS", "Size: 1e7 or 24KiB, rounded up to whole blocks", kList},
      {"--bits-per-key", "C", "Size as M/N: 6,8,10 or 4..32:2", kList},
      {"--fpr", "F", "Size as the least M that gives this F: 1%", kList},
      {"--k", "K", "Bits set by a key: 1..12 (default: the best)", kList},
  };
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
      if (std::count(names.begin(), names.end(), item) == 0) {
        names.push_back(item);
      }
    }
  }
  return names;
}

absl::StatusOr<std::vector<const Layout*>> LayoutAxis(const Settings& grid) {
  std::vector<std::string> all;
  for (const Layout* layout : Layouts()) all.emplace_back(layout->name);
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                            Names(grid, "layout", all, "classic"));
  std::vector<const Layout*> layouts;
  for (const std::string& name : names) {
    BLOOMLAB_ASSIGN_OR_RETURN(layouts.emplace_back(), FindLayout(name));
  }
  return layouts;
}

absl::StatusOr<std::vector<absl::StatusOr<Strategy>>> StrategyAxes(
    const Settings& grid) {
  std::vector<std::string> all_hashes;
  for (const Hash* hash : Hashes()) all_hashes.push_back(hash->name);
  std::vector<std::string> all_schemes;
  for (const SchemeInfo& info : Schemes()) all_schemes.push_back(info.name);
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto hashes, Names(grid, "hash", all_hashes, all_hashes.front()));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto schemes,
                            Names(grid, "scheme", all_schemes, ""));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto widths,
      ToAxis<int>(grid.GetAll("hash-bits", ParseCount, 1, 64)));
  std::vector<absl::StatusOr<Strategy>> strategies;
  for (const std::string& hash : hashes) {
    for (const std::string& scheme : schemes) {
      for (const std::optional<int>& width : widths) {
        strategies.push_back(FindStrategy(hash, scheme, width));
      }
    }
  }
  return strategies;
}

absl::StatusOr<std::vector<Point>> ExpandGrid(const Settings& grid,
                                              LeftOut& left_out) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto layouts, LayoutAxis(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto strategies, StrategyAxes(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto sources, KeysAxis(grid));
  const uint64_t per_shape = strategies.size() * sources.size();
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::vector<Size> sizes,
      SizeAxes(grid, static_cast<double>(per_shape * layouts.size())));

  std::vector<Point> points;
  for (const Layout* layout : layouts) {
    const std::vector<Point> shapes =
        MakeShapes(*layout, sizes, per_shape, left_out);
    if (shapes.empty()) continue;
    for (const absl::StatusOr<Strategy>& strategy : strategies) {
      if (!strategy.ok()) {
        left_out[std::string(strategy.status().message())] +=
            shapes.size() * sources.size();
        continue;
      }
      for (const std::string& keys : sources) {
        for (const Point& shape : shapes) {
          Point& point = points.emplace_back(shape);
          point.strategy = *strategy;
          point.keys = keys;
        }
      }
    }
  }
  return points;
}

}  // namespace bloomlab
