#include "bloomlab/experiments/race/peer_ratios.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bloomlab/experiments/text/numbers.h"

namespace bloomlab {
namespace {

struct SpeedGoal {
  double required = 0;  // 0 where there is none.
  double aim = 0;
};

constexpr int kNumSizeClasses = 3;

int SizeClass(uint64_t num_bits) {
  return num_bits <= (uint64_t{8} << 20) ? 0 : num_bits <= (1 << 29) ? 1 : 2;
}

enum Work : uint8_t {
  kLookup,
  kInsert,
  kClassicAbsent,
  kClassicOther,
  kParquet,
  kWords,
  kUrls,
  kSingle,
  kHeldToAvx2,
  kTwoThreads,
  kOtherKeys,
  kNumWorks
};

// Set for AVX-512, in the order of Work.
constexpr struct {
  const char* work;
  SpeedGoal goals[kNumSizeClasses];
} kGoals[kNumWorks] = {
    {"batch lookup, integers", {{2.3, 3.5}, {2, 2.5}, {1.4, 2}}},
    {"batch insert, integers", {{1.7, 3}, {1.5, 2}, {1.6, 2}}},
    {"classic lookup, absent keys", {{2.5, 4}, {1.8, 3}, {2, 2.5}}},
    {"classic insert, other lookups", {{1.5, 2}, {1.2, 2}, {1.2, 2}}},
    {"parquet insert and lookup", {{5, 10}, {5, 10}, {}}},
    {"batch lookup, words", {{2, 3}, {1.5, 2}, {}}},
    {"batch lookup, urls", {{1.2, 2}, {1.2, 2}, {}}},
    {"one key at a time, typed filter", {{1, 1.2}, {1, 1.2}, {1, 1.2}}},
    {"all batches, both held to AVX2", {{1, 1.5}, {1, 1.5}, {1, 1.5}}},
    {"our lookups, two threads over one", {{1.8, 2}, {}, {}}},
    {"batches, other keys", {}}};

Work WorkOf(const Outcome& outcome) {
  const Contest& contest = outcome.contest;
  const std::string_view case_name = outcome.match->peer_case->name;
  const std::string keys = outcome.match->keys->name();
  if (contest.api == Api::kSingle) return kSingle;
  if (contest.target->name == "AVX2") return kHeldToAvx2;
  if (keys == "words") return kWords;
  if (keys == "urls") return kUrls;
  if (keys != "random") return kOtherKeys;
  if (case_name == "parquet") return kParquet;
  const bool lookup = contest.op == Op::kLookup;
  if (case_name != "classic") return lookup ? kLookup : kInsert;
  return lookup && contest.hit_rate == 0 ? kClassicAbsent : kClassicOther;
}

SpeedGoal GoalOf(const Outcome& outcome) {
  return kGoals[WorkOf(outcome)].goals[SizeClass(outcome.match->num_bits)];
}

bool IsEligible(const Timing& row, const PeerCase& peer_case) {
  return row.filter.num_bits <= row.num_keys * peer_case.bits_per_key &&
         row.fpr.fpr() <= peer_case.max_fpr;
}

std::string Name(const std::optional<Timing>& row) {
  if (!row) return "";
  const Identity& filter = row->filter;
  if (filter.library == kOwnLibrary) {
    return absl::StrFormat("%s K=%d %s", filter.layout, filter.k, filter.hash);
  }
  return absl::StrFormat("%s %s (%s hash; %s; %s)", filter.library,
                         filter.layout, filter.hash, NameOf(row->task.api),
                         filter.target);
}

std::string Nanoseconds(const std::optional<Timing>& row) {
  return row ? absl::StrFormat("%.3f", row->speed.ns_per_key) : "";
}

// Rounded down, so that no ratio seems to reach a goal that it missed.
std::string Times(double ratio) {
  return absl::StrFormat("%.2f", std::floor(ratio * 100) / 100);
}

std::string GoalText(double value) {
  return value > 0 ? absl::StrFormat("%g", value) : "";
}

std::string BinarySize(uint64_t num_bits) {
  const double kibibytes = static_cast<double>(num_bits) / 8192;
  return kibibytes < 1024 ? absl::StrFormat("%.4g KiB", kibibytes)
                          : absl::StrFormat("%.4g MiB", kibibytes / 1024);
}

// "2.41-3.10 (2.3, 3.5)"
std::string Cell(const std::vector<double>& ratios, const SpeedGoal& goal) {
  if (ratios.empty()) return "";
  const auto [worst, best] = std::minmax_element(ratios.begin(), ratios.end());
  std::string text = Times(*worst);
  if (ratios.size() > 1) text += "-" + Times(*best);
  if (goal.required == 0) return text;
  return absl::StrFormat("%s (%g, %g)%s", text, goal.required, goal.aim,
                         *worst < goal.required ? " missed" : "");
}

}  // namespace

std::optional<double> Outcome::ratio() const {
  if (!ours || !peer) return std::nullopt;
  return peer->speed.ns_per_key / ours->speed.ns_per_key;
}

std::vector<Outcome> Outcomes(const Match& match,
                              const std::vector<Timing>& rows) {
  std::vector<Outcome> outcomes;
  for (const Contest& contest : match.contests) {
    Outcome& outcome =
        outcomes.emplace_back(Outcome{&match, contest, {}, {}, {}});
    for (const Timing& row : rows) {
      if (!contest.Admits(row) || row.task.threads != 1 ||
          !IsEligible(row, *match.peer_case)) {
        continue;
      }
      std::optional<Timing>& best =
          row.filter.library == kOwnLibrary ? outcome.ours : outcome.peer;
      if (!best || row.speed.ns_per_key < best->speed.ns_per_key) best = row;
    }
    for (const Timing& row : rows) {
      if (outcome.ours && row.entry == outcome.ours->entry &&
          contest.Admits(row) && row.task.threads == 2) {
        outcome.two_thread_gain =
            outcome.ours->speed.ns_per_key / row.speed.ns_per_key;
      }
    }
  }
  return outcomes;
}

CsvTable RatiosCsv(const std::vector<Outcome>& outcomes) {
  CsvTable table = {{"case", "keys", "op", "api", "hit_rate", "target",
                     "size_bytes", "ours", "ours_ns", "peer", "peer_ns",
                     "ratio", "required", "aim"}};
  for (const Outcome& outcome : outcomes) {
    const Contest& contest = outcome.contest;
    table.rows.push_back(
        {outcome.match->peer_case->name, outcome.match->keys->name(),
         NameOf(contest.op), NameOf(contest.api), FormatExact(contest.hit_rate),
         contest.target->name, std::to_string(outcome.match->num_bits / 8),
         Name(outcome.ours), Nanoseconds(outcome.ours), Name(outcome.peer),
         Nanoseconds(outcome.peer),
         outcome.ratio() ? Times(*outcome.ratio()) : "",
         GoalText(GoalOf(outcome).required), GoalText(GoalOf(outcome).aim)});
  }
  return table;
}

Table ContestTable(const std::vector<Outcome>& outcomes) {
  Table table({"case", "keys", "size", "target", "work", "ratio", "goal",
               "our ns", "peer ns", "ours", "peer"});
  for (const Outcome& outcome : outcomes) {
    const Contest& contest = outcome.contest;
    std::string work =
        absl::StrFormat("%s %s", NameOf(contest.api), NameOf(contest.op));
    if (contest.op == Op::kLookup) {
      absl::StrAppendFormat(&work, " %g%%", 100 * contest.hit_rate);
    }
    table.AddRow({outcome.match->peer_case->name, outcome.match->keys->name(),
                  BinarySize(outcome.match->num_bits), contest.target->name,
                  work, outcome.ratio() ? Times(*outcome.ratio()) : "",
                  GoalText(GoalOf(outcome).required), Nanoseconds(outcome.ours),
                  Nanoseconds(outcome.peer),
                  outcome.ours ? Name(outcome.ours) : "none eligible",
                  outcome.peer ? Name(outcome.peer) : "none eligible"});
  }
  return table;
}

Table GoalTable(const std::vector<Outcome>& outcomes,
                const std::map<uint64_t, double>& floors) {
  std::array<std::vector<double>, kNumSizeClasses> ratios[kNumWorks];
  for (const Outcome& outcome : outcomes) {
    const int size = SizeClass(outcome.match->num_bits);
    if (const std::optional<double> ratio = outcome.ratio()) {
      ratios[WorkOf(outcome)][size].push_back(*ratio);
    }
    if (outcome.two_thread_gain) {
      ratios[kTwoThreads][size].push_back(*outcome.two_thread_gain);
    }
  }
  std::array<std::vector<std::string>, kNumSizeClasses> sizes, floor_ns;
  for (const auto& [num_bits, ns] : floors) {
    sizes[SizeClass(num_bits)].push_back(BinarySize(num_bits));
    floor_ns[SizeClass(num_bits)].push_back(absl::StrFormat("%.2f ns", ns));
  }

  // A row with a cell for each class of sizes that was timed.
  const auto row_of = [&](const char* label, auto cell) {
    std::vector<std::string> row = {label};
    for (int size = 0; size < kNumSizeClasses; ++size) {
      if (!sizes[size].empty()) row.push_back(cell(size));
    }
    return row;
  };
  Table table(row_of("Times as fast (required, aim)", [&](int size) {
    return absl::StrJoin(sizes[size], ", ");
  }));
  for (int work = 0; work < kNumWorks; ++work) {
    const auto is_empty = [](const auto& cell) { return cell.empty(); };
    if (std::all_of(ratios[work].begin(), ratios[work].end(), is_empty))
      continue;
    table.AddRow(row_of(kGoals[work].work, [&](int size) {
      return Cell(ratios[work][size], kGoals[work].goals[size]);
    }));
  }
  table.AddRow(row_of("floor: one random read a key", [&](int size) {
    return absl::StrJoin(floor_ns[size], ", ");
  }));
  return table;
}

}  // namespace bloomlab
