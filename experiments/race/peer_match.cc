#include "bloomlab/experiments/race/peer_match.h"

#include <algorithm>
#include <map>
#include <set>

#include "bloomlab/bench/timing/workload.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// F to within 1.3%, as one standard deviation.
constexpr FprEffort kJudgingEffort = {
    .false_positives = 6000, .max_queries = 1 << 26, .members = 1 << 20};
constexpr double kFprDoubt = 0.04;
constexpr uint64_t kQualifyingBits = 1 << 22;

// Screening fills a filter with at most this many keys.
constexpr uint64_t kScreeningKeys = 1 << 21;
// Clearing a filter larger than this costs more than screening it, so those
// that are far behind at this size are not tried at a larger one.
constexpr uint64_t kPreScreeningBits = 1 << 27;
constexpr double kFarBehind = 1.5;

bool IsOurs(const Identity& filter) { return filter.library == kOwnLibrary; }

// An entry for each qualifier, so that Timing::entry leads back to it.
absl::StatusOr<std::vector<Timing>> Screen(
    const Match& match, const std::vector<Qualifier>& qualifiers,
    uint64_t seed) {
  // A filter that is not full would turn absent keys away too easily.
  const bool full = match.num_keys() <= kScreeningKeys;
  std::vector<Entry> entries;
  for (const Qualifier& qualifier : qualifiers) {
    std::set<Task> tasks;
    for (const Contest& contest : match.contests) {
      for (const Api api : qualifier.entrant.apis) {
        if (!contest.Admits(qualifier.identity, api)) continue;
        const bool hits =
            contest.op == Op::kLookup && (contest.hit_rate > 0 || !full);
        tasks.insert({contest.op, api, hits ? 1.0 : 0.0});
      }
    }
    entries.push_back({.make = qualifier.entrant.make,
                       .num_bits = match.num_bits,
                       .keys = match.keys,
                       .num_keys = std::min(match.num_keys(), kScreeningKeys),
                       .tasks = {tasks.begin(), tasks.end()}});
  }
  Timer timer;
  return TimeEntries(entries,
                     {.effort = {.repetitions = 3, .seconds = 0.0003},
                      .fpr_effort = {.max_queries = 0, .members = 0},
                      .seed = seed},
                     timer);
}

// For each contest, side and screened hit rate, its rows with the fastest
// first.
std::vector<std::pair<Contest, std::vector<const Timing*>>> Rankings(
    const Match& match, const std::vector<Timing>& screened) {
  std::vector<std::pair<Contest, std::vector<const Timing*>>> rankings;
  for (const Contest& contest : match.contests) {
    std::map<std::pair<bool, double>, std::vector<const Timing*>> lists;
    for (const Timing& row : screened) {
      if (row.task.op == contest.op &&
          contest.Admits(row.filter, row.task.api)) {
        lists[{IsOurs(row.filter), row.task.hit_rate}].push_back(&row);
      }
    }
    for (auto& [side, rows] : lists) {
      std::sort(rows.begin(), rows.end(), [](const Timing* a, const Timing* b) {
        return a->speed.ns_min < b->speed.ns_min;
      });
      rankings.emplace_back(contest, std::move(rows));
    }
  }
  return rankings;
}

absl::StatusOr<std::vector<Qualifier>> PreScreen(
    Match match, const std::vector<Qualifier>& qualifiers, uint64_t seed) {
  match.num_bits = kPreScreeningBits;
  BLOOMLAB_ASSIGN_OR_RETURN(const auto rows, Screen(match, qualifiers, seed));
  std::set<size_t> near_the_lead;
  for (const auto& [contest, ranking] : Rankings(match, rows)) {
    double lead_ns = 0;  // Of the fastest that is sure to be eligible.
    for (const Timing* row : ranking) {
      if (lead_ns > 0 && row->speed.ns_min > kFarBehind * lead_ns) break;
      near_the_lead.insert(row->entry);
      if (lead_ns == 0 && !qualifiers[row->entry].borderline) {
        lead_ns = row->speed.ns_min;
      }
    }
  }
  std::vector<Qualifier> kept;
  for (const size_t i : near_the_lead) kept.push_back(qualifiers[i]);
  return kept;
}

// Two, but one where inserts take seconds and the contest is not the main one.
size_t NumFinalists(const Match& match, const Contest& contest) {
  const bool is_main = contest.api == Api::kBatch &&
                       contest.target == match.contests.front().target;
  const bool is_long =
      contest.op == Op::kInsert && match.num_keys() > kLongInsertKeys;
  return is_long && !is_main ? 1 : 2;
}

// Lookups are cheap, so a finalist enters them by all its calls.
void Enter(const Match& match, const Contest& contest, const Timing& screened,
           const Entrant& entrant, std::set<Task>& tasks) {
  if (contest.op == Op::kInsert) {
    tasks.insert({Op::kInsert, screened.task.api});
    return;
  }
  for (const Api api : entrant.apis) {
    if (!contest.Admits(screened.filter, api)) continue;
    tasks.insert({Op::kLookup, api, contest.hit_rate});
    if (IsOurs(screened.filter) && api == Api::kBatch &&
        contest.hit_rate == 0 && contest.target == &Targets().front()) {
      for (const uint64_t threads : match.threads) {
        tasks.insert({Op::kLookup, api, 0, static_cast<int>(threads)});
      }
    }
  }
}

// Of each side the fastest, and more until one is sure to be eligible.
std::vector<Entry> Finalists(const Match& match,
                             const std::vector<Qualifier>& qualifiers,
                             const std::vector<Timing>& screened) {
  std::map<size_t, std::set<Task>> tasks;
  for (const auto& [contest, ranking] : Rankings(match, screened)) {
    size_t num_entered = 0;
    bool all_borderline = true;
    for (const Timing* row : ranking) {
      const Qualifier& qualifier = qualifiers[row->entry];
      if (num_entered < NumFinalists(match, contest) ||
          (all_borderline && !qualifier.borderline)) {
        Enter(match, contest, *row, qualifier.entrant, tasks[row->entry]);
        ++num_entered;
        all_borderline &= qualifier.borderline;
      }
    }
  }
  std::vector<Entry> entries;
  for (const auto& [index, own_tasks] : tasks) {
    entries.push_back(
        {.case_name = match.peer_case->name,
         .make = qualifiers[index].entrant.make,
         .num_bits = match.num_bits,
         .keys = match.keys,
         .num_keys = match.num_keys(),
         .tasks = {own_tasks.begin(), own_tasks.end()},
         .sized_by = {.bits_per_key = match.peer_case->bits_per_key}});
  }
  return entries;
}

}  // namespace

bool Contest::Admits(const Identity& filter, Api call) const {
  const bool on_best = target == &Targets().front();
  if (filter.target == kNativeTarget && !on_best) return false;
  if (!IsOurs(filter)) return api == Api::kBatch || call == Api::kSingle;
  return call == api &&
         (filter.target == kNativeTarget || filter.target == target->name);
}

bool Contest::Admits(const Timing& row) const {
  return row.task.op == op && row.task.hit_rate == hit_rate &&
         Admits(row.filter, row.task.api);
}

uint64_t Match::num_keys() const {
  return (num_bits + peer_case->bits_per_key - 1) / peer_case->bits_per_key;
}

absl::StatusOr<std::vector<Qualifier>> Qualify(
    const std::vector<Entrant>& entrants, const PeerCase& peer_case,
    const KeySource& keys, uint64_t seed) {
  const uint64_t num_keys = kQualifyingBits / peer_case.bits_per_key;
  const Workload workload(keys, seed, num_keys, kQualifyingBits);
  std::map<std::string, double> fprs;  // No target changes a filter's bits.
  std::vector<Qualifier> qualifiers;
  for (const Entrant& entrant : entrants) {
    BLOOMLAB_ASSIGN_OR_RETURN(auto contender, entrant.make(kQualifyingBits));
    const Identity& id = contender->identity();
    const auto [place, is_new] = fprs.try_emplace(
        absl::StrFormat("%s %s %s %d", id.library, id.layout, id.hash, id.k),
        contender->ModelFpr(num_keys));
    double& fpr = place->second;
    if (is_new && fpr > peer_case.max_fpr / 1.5 &&
        fpr < peer_case.max_fpr * 1.5) {
      contender->Insert(workload.members(), Api::kBatch);
      BLOOMLAB_ASSIGN_OR_RETURN(const MeasuredFpr measured,
                                CheckFpr(*contender, workload, kJudgingEffort));
      fpr = measured.fpr();
    }
    if (fpr <= peer_case.max_fpr * (1 + kFprDoubt)) {
      qualifiers.push_back(
          {entrant, id, fpr > peer_case.max_fpr * (1 - kFprDoubt)});
    }
  }
  return qualifiers;
}

absl::StatusOr<std::vector<Timing>> PlayMatch(const Match& match,
                                              std::vector<Qualifier> qualifiers,
                                              TimingOptions options,
                                              Timer& timer) {
  std::erase_if(qualifiers, [&](const Qualifier& qualifier) {
    for (const Contest& contest : match.contests) {
      for (const Api api : qualifier.entrant.apis) {
        if (contest.Admits(qualifier.identity, api)) return false;
      }
    }
    return true;
  });
  if (match.num_bits > kPreScreeningBits) {
    BLOOMLAB_ASSIGN_OR_RETURN(qualifiers,
                              PreScreen(match, qualifiers, options.seed));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Timing> screened,
                            Screen(match, qualifiers, options.seed));
  options.fpr_effort = kJudgingEffort;
  return TimeEntries(Finalists(match, qualifiers, screened), options, timer);
}

}  // namespace bloomlab
