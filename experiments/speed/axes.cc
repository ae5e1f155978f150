#include "bloomlab/experiments/speed/axes.h"

#include <algorithm>
#include <string>

#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/run/grid.h"

namespace bloomlab {
namespace {

constexpr uint64_t kMaxBatchKeys = uint64_t{1} << 40;

// An axis of an enum with these names; the first `num_defaults` if absent.
template <class Enum>
absl::StatusOr<std::vector<Enum>> EnumAxis(
    const Settings& grid, std::string_view axis,
    const std::vector<std::string>& known, size_t num_defaults) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto names, grid.GetAll(axis));
  for (const std::string& name : names) {
    if (!std::ranges::contains(known, name))
      return UnknownName(axis, name, known);
  }
  std::vector<Enum> values;
  for (size_t i = 0; i < known.size(); ++i) {
    if (names.empty() ? i < num_defaults
                      : std::ranges::contains(names, known[i]))
      values.push_back(static_cast<Enum>(i));
  }
  return values;
}

template <class T>
absl::StatusOr<std::vector<T>> OrDefault(absl::StatusOr<std::vector<T>> values,
                                         const T& fallback) {
  if (values.ok() && values->empty()) values->push_back(fallback);
  return values;
}

absl::StatusOr<double> ParseHitRate(std::string_view text) {
  BLOOMLAB_ASSIGN_OR_RETURN(const double rate, ParseFraction(text));
  if (rate <= 1) return rate;
  return BadInput("'%s' must lie from 0 to 1, or from 0%% to 100%%", text);
}

absl::StatusOr<double> ParseMinTime(std::string_view text) {
  BLOOMLAB_ASSIGN_OR_RETURN(const double seconds, ParseSeconds(text));
  if (seconds > 0 && seconds <= 60) return seconds;
  return BadInput("'%s' must be above 0 and at most 60s", text);
}

absl::StatusOr<std::vector<const Target*>> TargetAxis(const Settings& grid) {
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto names, OrDefault<std::string>(grid.GetAll("target"), "best"));
  std::vector<const Target*> targets;
  for (const std::string& name : names) {
    if (name == "all") {
      for (const Target& target : Targets()) targets.push_back(&target);
    } else {
      BLOOMLAB_ASSIGN_OR_RETURN(targets.emplace_back(),
                                FindTarget(name == "best" ? "" : name));
    }
  }
  std::ranges::sort(targets);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  return targets;
}

}  // namespace

std::vector<Option> BenchOptions() {
  constexpr Option::Kind kList = Option::kList;
  std::vector<Option> options = AxisOptions();
  options.insert(
      options.end(),
      {{"--key-bytes", "B",
        "Keys that are random strings of B bytes: 4..256:x2", kList},
       {"--op", "OPS", "insert, lookup (both by default), or hash alone",
        kList},
       {"--api", "APIS", "batch (the default), or single calls", kList},
       {"--input", "KINDS",
        "keys (the default), or ready-made hashes to time a layout alone",
        kList},
       {"--hit-rate", "R", "Share of lookups for members: 0,50%,1 (default: 0)",
        kList},
       {"--batch", "KEYS", "Keys in a batch call: 16,1000 (default: many)",
        kList},
       {"--threads", "T", "Threads that share a filter (default: 1)", kList},
       {"--target", "NAMES", "SIMD targets, best (the default) or all", kList},
       {"--case", "NAMES",
        "Race the peers in 1pct, 0.1pct, 0.01pct, classic or parquet", kList},
       {"--repetitions", "R", "Times that each row is timed (default: 15)"},
       {"--min-time", "TIME", "Least length of a repetition (default: 4ms)"},
       {"--seed", "S", "Of the keys (default: 0)"}});
  return options;
}

absl::StatusOr<BenchAxes> BenchAxes::From(const Settings& grid) {
  BenchAxes axes;
  BLOOMLAB_ASSIGN_OR_RETURN(
      axes.ops, EnumAxis<Op>(grid, "op", {"insert", "lookup", "hash"}, 2));
  BLOOMLAB_ASSIGN_OR_RETURN(axes.apis,
                            EnumAxis<Api>(grid, "api", {"batch", "single"}, 1));
  BLOOMLAB_ASSIGN_OR_RETURN(
      axes.inputs, EnumAxis<Input>(grid, "input", {"keys", "hashes"}, 1));
  BLOOMLAB_ASSIGN_OR_RETURN(
      axes.hit_rates, OrDefault(grid.GetAll("hit-rate", ParseHitRate), 0.0));
  BLOOMLAB_ASSIGN_OR_RETURN(
      axes.threads, OrDefault<uint64_t>(
                        grid.GetAll("threads", ParseCount, 1, kMaxThreads), 1));
  BLOOMLAB_ASSIGN_OR_RETURN(
      axes.batches, OrDefault<uint64_t>(
                        grid.GetAll("batch", ParseCount, 1, kMaxBatchKeys), 0));
  BLOOMLAB_ASSIGN_OR_RETURN(axes.targets, TargetAxis(grid));
  return axes;
}

absl::StatusOr<TimingOptions> TimingOptionsFrom(
    const std::vector<Settings>& grids) {
  const Settings& first = grids.front();
  for (const Settings& grid : grids) {
    for (const char* key : {"repetitions", "min-time", "seed"}) {
      if (grid.Texts(key) == first.Texts(key)) continue;
      return BadInput("%s holds for the whole run; set it above the grids",
                      key);
    }
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const auto repetitions,
                            first.GetInt("repetitions", 3, 10'000));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto seconds,
                            first.Get("min-time", ParseMinTime));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto seed, first.Get("seed", ParseCount));
  TimingOptions options;
  options.effort = {repetitions.value_or(options.effort.repetitions),
                    seconds.value_or(options.effort.seconds)};
  options.seed = seed.value_or(options.seed);
  return options;
}

}  // namespace bloomlab
