// From a grid with a `case` axis to its races, with contests and entrants.

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/race/race.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/speed/axes.h"
#include "bloomlab/filters/filter_options.h"

namespace bloomlab {
namespace {

constexpr uint64_t kBitsPerMiB = uint64_t{8} << 20;
// Entrants are chosen for this N. Their F depends only on the bits per key.
constexpr uint64_t kTypicalKeys = 1 << 20;

// The last two allow the F of their layout, 0.314% and 0.54%, and a tenth more.
constexpr Case kCases[] = {{"1pct", 11, 1e-2},
                           {"0.1pct", 16, 1e-3},
                           {"0.01pct", 24, 1e-4},
                           {"classic", 12, 3.45e-3, "classic"},
                           {"parquet", 12, 6e-3, "split256", "xxh64"}};

absl::StatusOr<BenchAxes> AxesOf(const Settings& grid) {
  for (const char* key : {"n", "bits-per-key", "fpr", "k", "scheme", "batch",
                          "hash-bits", "input", "key-bytes"}) {
    if (grid.Has(key))
      return BadInput("a --case leaves no choice of --%s", key);
  }
  if (KeyOptions::From(grid) != KeyOptions()) {
    return BadInput("a --case takes generated keys, and no flags of key files");
  }
  if (!grid.Has("m")) return BadInput("a --case needs its sizes as --m");
  BLOOMLAB_ASSIGN_OR_RETURN(BenchAxes axes, BenchAxes::From(grid));
  const Target* best = &Targets().front();
  const Target* avx2 = FindTarget("AVX2").value_or(best);
  if (!grid.Has("target") && avx2 != best) axes.targets.push_back(avx2);
  for (const Target* target : axes.targets) {
    if (target == best || target == avx2) continue;
    return BadInput("the peers are built for the best target and for AVX2");
  }
  return axes;
}

// None if the race does not take place. Strings race only in the
// two looser cases, and short of main memory, where the keys matter little.
// Single calls race in the cases that are open to any layout.
std::vector<Contest> ContestsOf(const Race& race, const BenchAxes& axes) {
  const Case& rules = *race.rules;
  const bool strings = race.keys->has_strings();
  if ((rules.hash && race.num_bits > 128 * kBitsPerMiB) ||
      (strings && (rules.layout || rules.max_fpr < 1e-3 ||
                   race.num_bits > 64 * kBitsPerMiB))) {
    return {};
  }
  std::vector<Contest> contests;
  for (const auto [target, api, op] :
       std::views::cartesian_product(axes.targets, axes.apis, axes.ops)) {
    if (api == Api::kSingle && (target != &Targets().front() || rules.layout)) {
      continue;
    }
    if (op == Op::kInsert) contests.push_back({{op, api}, target});
    for (const double hit_rate : axes.hit_rates) {
      if (op == Op::kLookup) contests.push_back({{op, api, hit_rate}, target});
    }
  }
  return contests;
}

// The two least values that meet the case's F, or the first if it has room.
std::vector<int> LeastKs(const FilterType& type, const Case& rules) {
  std::vector<int> ks;
  for (int k = type.parameter_step; k <= std::min(type.max_parameter, 32);
       k += type.parameter_step) {
    const absl::StatusOr<Sizing> sizing =
        type.Size({kTypicalKeys, {}, kTypicalKeys * rules.bits_per_key, k});
    if (!sizing.ok() || sizing->fpr > rules.max_fpr) continue;
    ks.push_back(k);
    if (sizing->fpr <= 0.9 * rules.max_fpr || ks.size() == 2) break;
  }
  return ks;
}

// What default options give, and then each other filter that the grid allows.
absl::StatusOr<std::vector<Entrant>> OwnEntrants(const Settings& grid,
                                                 const BenchAxes& axes,
                                                 const Case& rules) {
  FilterOptions options = {kTypicalKeys, {}, kTypicalKeys * rules.bits_per_key};
  if (rules.layout) options.layout = rules.layout, options.k = 8;
  if (rules.hash) options.hash = rules.hash;
  BLOOMLAB_ASSIGN_OR_RETURN(const Sizing by_default, Resolve(options));
  std::vector<FilterSpec> specs = {by_default.spec};
  specs.front().num_bits = 0;

  BLOOMLAB_ASSIGN_OR_RETURN(auto types, LayoutAxis(grid, "all"));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto strategies, StrategyAxes(grid));
  if (rules.layout) types = {by_default.spec.type};
  for (const FilterType* type : types) {
    for (const int k : rules.layout ? std::vector{8} : LeastKs(*type, rules)) {
      for (const absl::StatusOr<Strategy>& strategy : strategies) {
        BLOOMLAB_RETURN_IF_ERROR(strategy.status());
        const FilterSpec spec = {type, 0, k, *strategy};
        if (!rules.hash && spec != specs.front() &&
            type->CheckStrategy(*strategy).ok())
          specs.push_back(spec);
      }
    }
  }
  std::vector<Entrant> entrants;
  for (const auto& [spec, target] :
       std::views::cartesian_product(specs, axes.targets)) {
    entrants.push_back({spec, target, spec == specs.front()});
  }
  return entrants;
}

}  // namespace

absl::StatusOr<std::vector<Race>> ScheduleRaces(const Settings& grid,
                                                const Peers& peers) {
  BLOOMLAB_ASSIGN_OR_RETURN(const BenchAxes axes, AxesOf(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto case_names, grid.GetAll("case"));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto key_names, KeysAxis(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto sizes,
                            grid.GetAll("m", ParseBits, 1 << 15, 1ULL << 38));
  std::vector<const Case*> cases;
  for (const Case& rules : kCases) cases.push_back(&rules);
  std::vector<Race> races;
  for (const auto& [case_name, key_name] :
       std::views::cartesian_product(case_names, key_names)) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Case* rules,
                              FindByName("case", case_name, cases));
    BLOOMLAB_ASSIGN_OR_RETURN(const auto* keys, FindKeyGenerator(key_name));
    BLOOMLAB_ASSIGN_OR_RETURN(auto entrants, OwnEntrants(grid, axes, *rules));
    std::vector<FilterSpec> specs;
    for (const auto add : peers.modules)
      add(case_name, keys->has_strings(), specs);
    for (const FilterSpec& spec : specs) entrants.push_back({spec});
    for (const uint64_t size : sizes) {
      Race race = {rules, keys, size, size / 512 * 512, {}, {}, entrants};
      // Parquet's filters are powers of two.
      if (rules->hash) race.num_bits = 1ULL << std::lround(std::log2(size));
      if (!keys->has_strings()) race.threads = axes.threads;
      race.contests = ContestsOf(race, axes);
      if (race.contests.empty()) continue;
      const Timing row = {{{.num_bits = race.num_bits}, keys, race.num_keys()},
                          {}};
      BLOOMLAB_RETURN_IF_ERROR(CheckRows({&row, 1}));
      races.push_back(race);
    }
  }
  if (races.empty()) {
    return BadInput(
        "nothing is left to time: strings race only in 1pct "
        "and 0.1pct up to 64 MiB, parquet up to 128 MiB, and single calls in "
        "the pct cases on the best target");
  }
  return races;
}

}  // namespace bloomlab
