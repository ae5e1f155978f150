#include "bloomlab/experiments/race/race.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "bloomlab/bench/timing/screen.h"
#include "bloomlab/experiments/speed/timings_table.h"

namespace bloomlab {
namespace {

// F to within 1.3%, as one standard deviation.
constexpr FprEffort kJudgingEffort = {
    .false_positives = 6000, .max_queries = 1 << 26, .members = 1 << 20};
constexpr double kFprDoubt = 0.04;
constexpr uint64_t kQualifyingBits = 1 << 22;
constexpr uint64_t kQualifyingTrials = 3;

// A screen fills a filter with at most this many keys.
constexpr uint64_t kScreenedKeys = 1 << 21;
// Clearing a larger filter costs more than screening it, so entrants that are
// far behind at this size are not screened at a larger one.
constexpr uint64_t kFirstScreenBits = 1 << 27;
constexpr double kFarBehind = 1.5;

// Tasks, each with the index of its entrant.
using Jobs = std::set<std::pair<size_t, Task>>;

bool IsOurs(const FilterSpec& spec) { return LibraryOf(spec) == kOwnLibrary; }

FilterSpec Resized(FilterSpec spec, uint64_t max_bits) {
  spec.num_bits = max_bits - max_bits % spec.type->BitsStep(spec.parameter);
  return spec;
}

// Whether the entrant takes part through that call. Against our batch call a
// peer may use either of its calls. Our single calls are those of the default
// entrant and of the typed filter. On AVX2, no native build takes part.
bool Admits(const Contest& contest, const Entrant& entrant, Api call) {
  const Adapter* adapter = AdapterOf(entrant.spec);
  const bool native = adapter != nullptr && adapter->build == kNativeBuild;
  const Api api = contest.task.api;
  if (native && contest.target != &Targets().front()) return false;
  if (!IsOurs(entrant.spec)) return api == Api::kBatch || call == api;
  if (call != api) return false;
  if (native) return api == Api::kSingle;
  return entrant.target == contest.target &&
         (api == Api::kBatch || entrant.is_default);
}

bool Admits(const Race& race, const Contest& contest, const Timing& row) {
  return row.task.op == contest.task.op &&
         Admits(contest, race.entrants[row.subject.id], row.task.api);
}

std::vector<Timing> RowsOf(const Race& race, const Jobs& jobs,
                           uint64_t max_keys) {
  std::vector<Timing> rows;
  for (const auto& [id, task] : jobs) {
    const Entrant& entrant = race.entrants[id];
    rows.push_back({{.spec = Resized(entrant.spec, race.num_bits),
                     .keys = race.keys,
                     .num_keys = std::min(race.num_keys(), max_keys),
                     .target = entrant.target,
                     .case_name = race.rules->name,
                     .id = id,
                     .workload_bits = race.num_bits},
                    task});
  }
  return rows;
}

std::vector<Timing> RowsToScreen(const Race& race) {
  // A filter that is not full would reject absent keys too early.
  const bool full = race.num_keys() <= kScreenedKeys;
  Jobs jobs;
  for (const Contest& contest : race.contests) {
    const Task& task = contest.task;
    const bool hits = task.op == Op::kLookup && (task.hit_rate > 0 || !full);
    for (size_t id = 0; id < race.entrants.size(); ++id) {
      for (const Api api : {Api::kBatch, Api::kSingle}) {
        if (Admits(contest, race.entrants[id], api))
          jobs.insert({id, {task.op, api, hits ? 1.0 : 0.0}});
      }
    }
  }
  return RowsOf(race, jobs, kScreenedKeys);
}

// For each side and screened hit rate: the `count` fastest rows, the fastest
// that is not borderline, and those within `factor` of its time.
std::vector<Timing> Leaders(const Race& race, const Contest& contest,
                            const std::vector<Timing>& screened, int count,
                            double factor) {
  struct Side {
    int num_leaders = 0;
    double sure_ns = 0;
  };
  std::map<std::pair<bool, double>, Side> sides;
  std::vector<Timing> leaders;
  for (const Timing& row : screened) {
    if (!Admits(race, contest, row)) continue;
    Side& side = sides[{IsOurs(row.subject.spec), row.task.hit_rate}];
    const bool first_sure =
        side.sure_ns == 0 && !race.entrants[row.subject.id].borderline;
    if (first_sure) side.sure_ns = row.speed.ns_min;
    if (side.num_leaders++ < count || first_sure ||
        row.speed.ns_min < factor * side.sure_ns) {
      leaders.push_back(row);
    }
  }
  return leaders;
}

absl::Status DropThoseFarBehind(Race& race, const TimingOptions& options) {
  Race smaller = race;
  smaller.num_bits = kFirstScreenBits;
  BLOOMLAB_ASSIGN_OR_RETURN(const auto screened,
                            Screen(RowsToScreen(smaller), options));
  std::set<size_t> kept;
  for (const Contest& contest : race.contests) {
    for (const Timing& row : Leaders(race, contest, screened, 2, kFarBehind))
      kept.insert(row.subject.id);
  }
  race.entrants.clear();
  for (size_t id = 0; const Entrant& entrant : smaller.entrants) {
    if (kept.contains(id++) || entrant.is_default)
      race.entrants.push_back(entrant);
  }
  return absl::OkStatus();
}

// Our default entrant, and the leaders of each side.
std::vector<Timing> Finalists(const Race& race,
                              const std::vector<Timing>& screened) {
  Jobs jobs;
  for (const Contest& contest : race.contests) {
    const auto [op, api, hit_rate, threads, batch_keys] = contest.task;
    const bool is_main =
        api == Api::kBatch && contest.target == race.contests.front().target;
    const bool is_long = op == Op::kInsert && race.num_keys() > kLongInsertKeys;
    for (const Timing& row :
         Leaders(race, contest, screened, is_long && !is_main ? 1 : 2, 0)) {
      // Lookups are cheap, so a leader makes them by each of its calls.
      for (const Api call : {Api::kBatch, Api::kSingle}) {
        if (Admits(contest, race.entrants[row.subject.id], call) &&
            (op == Op::kLookup || call == row.task.api))
          jobs.insert({row.subject.id, {op, call, hit_rate}});
      }
    }
    for (size_t id = 0; id < race.entrants.size(); ++id) {
      const Entrant& entrant = race.entrants[id];
      if (!entrant.is_default || !Admits(contest, entrant, api)) continue;
      jobs.insert({id, contest.task});
      if (!is_main || contest.task != Task{Op::kLookup}) continue;
      for (const uint64_t count : race.threads) {
        jobs.insert({id, {op, api, 0, static_cast<int>(count)}});
      }
    }
  }
  return RowsOf(race, jobs, kMaxKeys);
}

void Decide(const Race& race, const std::vector<Timing>& rows,
            Contest& contest) {
  for (const Timing& row : rows) {
    if (!Admits(race, contest, row) || row.fpr.fpr() > race.rules->max_fpr ||
        row.task.hit_rate != contest.task.hit_rate) {
      continue;
    }
    const double ns = row.speed.ns_per_key;
    if (row.task.threads == 1) {
      auto& side = IsOurs(row.subject.spec) ? contest.best : contest.peer;
      if (!side || ns < side->speed.ns_per_key) side = row;
      if (race.entrants[row.subject.id].is_default) contest.ours = row;
    } else if (row.task.threads == 2 && !IsOversubscribed(row.task)) {
      // Rows are in the order of their tasks, so one thread came first.
      contest.two_thread_gain = contest.ours->speed.ns_per_key / ns;
    }
  }
}

}  // namespace

absl::Status Qualify(Race& race, uint64_t seed) {
  const double limit = race.rules->max_fpr;
  const uint64_t num_keys = kQualifyingBits / race.rules->bits_per_key;
  std::map<std::string, double> fprs;  // No target changes a filter's bits.
  for (Entrant entrant : std::exchange(race.entrants, {})) {
    const FilterSpec spec = Resized(entrant.spec, kQualifyingBits);
    const auto [place, is_new] =
        fprs.try_emplace(std::string(LibraryOf(spec)) + spec.Describe(),
                         spec.type->IdealFpr(spec, num_keys));
    double& fpr = place->second;
    if (is_new && fpr > limit / 1.5 && fpr < limit * 1.5) {
      Counts counts = {static_cast<uint64_t>(kJudgingEffort.false_positives /
                                             kQualifyingTrials / fpr)};
      BLOOMLAB_RETURN_IF_ERROR(AddTrials({spec, num_keys, race.keys, seed},
                                         kQualifyingTrials, counts));
      fpr = counts.fpr();
    }
    entrant.borderline = fpr > limit * (1 - kFprDoubt);
    if (fpr <= limit * (1 + kFprDoubt)) race.entrants.push_back(entrant);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Timing>> RunRace(Race& race, TimingOptions options,
                                            Timer& timer) {
  options.fpr_effort = kJudgingEffort;
  options.max_warm_up_seconds = 60;  // A slower side is warmed as much.
  options.owned_strings = true;
  if (race.num_bits > kFirstScreenBits) {
    BLOOMLAB_RETURN_IF_ERROR(DropThoseFarBehind(race, options));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(
      const auto rows,
      ScreenThenTime(RowsToScreen(race), {std::bind_front(Finalists, race)},
                     options, timer));
  for (Contest& contest : race.contests) Decide(race, rows, contest);
  return rows;
}

}  // namespace bloomlab
