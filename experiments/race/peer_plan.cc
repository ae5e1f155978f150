#include "bloomlab/experiments/race/peer_plan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/timing/filter_contender.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/speed/axes.h"
#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

constexpr uint64_t kMebibit = uint64_t{8} << 20;  // The bits of a MiB.

// The last two have the F of their layout, 0.314% and 0.54%, and a tenth more.
constexpr PeerCase kCases[] = {{"1pct", 11, 1e-2},
                               {"0.1pct", 16, 1e-3},
                               {"0.01pct", 24, 1e-4},
                               {"classic", 12, 3.45e-3, "classic"},
                               {"parquet", 12, 6e-3, "split256", "xxh64"}};

absl::StatusOr<const PeerCase*> FindCase(std::string_view name) {
  std::vector<std::string> known;
  for (const PeerCase& peer_case : kCases) {
    if (peer_case.name == name) return &peer_case;
    known.emplace_back(peer_case.name);
  }
  return UnknownName("case", name, known);
}

// Single calls race in the cases that are open to any layout, and strings only
// in batch lookups.
std::vector<Contest> Contests(const Match& match, const BenchAxes& axes) {
  std::vector<Contest> contests;
  for (const Target* target : axes.targets) {
    for (const Api api : axes.apis) {
      if (api == Api::kSingle &&
          (target != &Targets().front() || match.keys->has_strings() ||
           match.peer_case->layout != nullptr)) {
        continue;
      }
      for (const Op op : axes.ops) {
        if (op == Op::kLookup) {
          for (const double hit_rate : axes.hit_rates) {
            contests.push_back({op, api, hit_rate, target});
          }
        } else if (op == Op::kInsert && !match.keys->has_strings()) {
          contests.push_back({op, api, 0, target});
        }
      }
    }
  }
  return contests;
}

// Parquet's filters are powers of two up to 128 MiB. Strings are timed in the
// two looser cases, and short of main memory, where the keys matter little.
std::optional<Match> MakeMatch(const PeerCase& peer_case, const KeySource& keys,
                               uint64_t num_bits, const BenchAxes& axes) {
  if (peer_case.hash != nullptr) {
    num_bits = uint64_t{1} << std::lround(std::log2(num_bits));
    if (num_bits > 128 * kMebibit) return std::nullopt;
  }
  if (keys.has_strings() &&
      (peer_case.layout != nullptr || peer_case.max_fpr < 1e-3 ||
       num_bits > 64 * kMebibit)) {
    return std::nullopt;
  }
  Match match = {&peer_case, &keys, num_bits / 512 * 512, {}, {}};
  match.contests = Contests(match, axes);
  if (match.contests.empty()) return std::nullopt;
  if (!keys.has_strings()) match.threads = axes.threads;
  return match;
}

absl::StatusOr<BenchAxes> AxesOf(const Settings& grid) {
  for (const char* key : {"n", "bits-per-key", "fpr", "k", "scheme", "batch",
                          "hash-bits", "input", "key-bytes"}) {
    if (grid.Has(key))
      return BadInput("a --case leaves no choice of --%s", key);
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

absl::Status ReadOwnAxes(const Settings& grid, PeerPlan& plan) {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto layouts, grid.GetAll("layout"));
  if (layouts.empty() || layouts == std::vector<std::string>{"all"}) {
    plan.layouts = Layouts();
  } else {
    for (const std::string& name : layouts) {
      BLOOMLAB_ASSIGN_OR_RETURN(plan.layouts.emplace_back(), FindLayout(name));
    }
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const auto strategies, StrategyAxes(grid));
  for (const absl::StatusOr<Strategy>& strategy : strategies) {
    BLOOMLAB_ASSIGN_OR_RETURN(plan.strategies.emplace_back(), strategy);
  }
  return absl::OkStatus();
}

// The two least values, unless the first meets the F with room to spare.
std::vector<int> LeastKs(const Layout& layout, const PeerCase& peer_case) {
  constexpr uint64_t kKeys = 1 << 20;
  std::vector<int> ks;
  for (int k = layout.parameter_step; k <= std::min(layout.max_parameter, 32);
       k += layout.parameter_step) {
    const uint64_t step = layout.BitsStep(k);
    const absl::StatusOr<Geometry> geometry =
        layout.MakeGeometry(kKeys * peer_case.bits_per_key / step * step, k);
    if (!geometry.ok()) continue;
    const double share = ExactFpr(*geometry, kKeys) / peer_case.max_fpr;
    if (share <= 1) ks.push_back(k);
    if (share <= 0.9 || ks.size() == 2) break;
  }
  return ks;
}

}  // namespace

std::vector<Entrant> PeerPlan::OwnEntrants(const PeerCase& peer_case) const {
  std::vector<FilterOptions> filters;
  if (peer_case.hash != nullptr) {
    filters = {{.k = 8, .layout = peer_case.layout, .hash = peer_case.hash}};
  } else {
    for (const Strategy& strategy : strategies) {
      const std::string& hash = strategy.hash->name;
      if (peer_case.layout != nullptr) {
        filters.push_back({.k = 8, .layout = peer_case.layout, .hash = hash});
        continue;
      }
      for (const Layout* layout : layouts) {
        for (const int k : LeastKs(*layout, peer_case)) {
          filters.push_back({.k = k, .layout = layout->name, .hash = hash});
        }
      }
    }
  }
  std::vector<Entrant> entrants;
  for (FilterOptions& options : filters) {
    for (const Target* target : targets) {
      options.target = target->name;
      entrants.push_back({FilterContender::Factory(options), {Api::kBatch}});
    }
  }
  return entrants;
}

absl::StatusOr<PeerPlan> PlanPeers(const Settings& grid) {
  BLOOMLAB_ASSIGN_OR_RETURN(const BenchAxes axes, AxesOf(grid));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto case_names, grid.GetAll("case"));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto key_names, KeysAxis(grid));
  PeerPlan plan;
  plan.targets = axes.targets;
  BLOOMLAB_ASSIGN_OR_RETURN(plan.sizes,
                            grid.GetAll("m", ParseBits, 1 << 15, 1ULL << 38));
  BLOOMLAB_RETURN_IF_ERROR(ReadOwnAxes(grid, plan));
  for (const std::string& case_name : case_names) {
    BLOOMLAB_ASSIGN_OR_RETURN(const PeerCase* peer_case, FindCase(case_name));
    for (const std::string& key_name : key_names) {
      BLOOMLAB_ASSIGN_OR_RETURN(const auto* keys, FindKeyGenerator(key_name));
      for (const uint64_t num_bits : plan.sizes) {
        const auto match = MakeMatch(*peer_case, *keys, num_bits, axes);
        if (!match) continue;
        BLOOMLAB_RETURN_IF_ERROR(CheckEntry({.make = {},
                                             .num_bits = match->num_bits,
                                             .keys = keys,
                                             .num_keys = match->num_keys(),
                                             .tasks = {}}));
        plan.matches.push_back(*match);
      }
    }
  }
  if (plan.matches.empty()) {
    return BadInput(
        "nothing is left to time: strings race only in batch lookups of 1pct "
        "and 0.1pct up to 64 MiB, parquet up to 128 MiB, and single calls in "
        "the pct cases on the best target");
  }
  return plan;
}

}  // namespace bloomlab
