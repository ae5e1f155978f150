#include "bloomlab/experiments/diff/run_diff.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numbers>
#include <optional>
#include <ranges>
#include <set>

#include "absl/strings/str_join.h"
#include "bloomlab/experiments/run/row_labels.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

using nlohmann::json;
using enum Column::Type;

// A longer table shows only what changed, and at most this many of those.
constexpr size_t kMaxShownRows = 80;

constexpr Column kTimingColumns[] = {
    {"m", kCount},          {"threads", kCount},    {"hit_rate", kReal},
    {"fpr", kReal},         {"queries", kPositive}, {"ns_per_key", kPositive},
    {"ns_high", kPositive}, {"ns_min", kPositive},  {"yardstick", kPositive},
    {"read_ns", kPositive}};

enum class Direction : uint8_t { kSame, kWorse, kBetter };

// A difference, new minus base, of something that should be small.
struct Change {
  double size;
  double deviation;  // Its standard deviation if nothing had changed.

  // Worse or better only if it is past `least_size` and significant as one of
  // `num_tests`, which together risk a false alarm once in 200 times.
  Direction Judge(size_t num_tests, double least_size = 0) const {
    const double chance =
        std::erfc(std::abs(size) / deviation / std::numbers::sqrt2) / 2;
    if (std::abs(size) <= least_size ||
        chance * static_cast<double>(num_tests) > 0.005)
      return Direction::kSame;
    return size > 0 ? Direction::kWorse : Direction::kBetter;
  }
};

// How much runs of one build differ although their repetitions agree: by the
// pages that they were given, and by their neighbours' use of shared caches.
constexpr double kRunDeviation = 0.025;
constexpr double kContendedRunDeviation = 0.06;

// A filter beyond this size lives in a cache that other cores share.
constexpr uint64_t kContendedBits = 4 * 8 << 20;

// Disturbances only add time, so the gap to the fastest repetition shows how
// far the median may have been pushed.
double TimeDeviation(const Row& row) {
  const bool contended =
      row["m"].count() > kContendedBits || row["threads"].count() > 1;
  return std::hypot(
      contended ? kContendedRunDeviation : kRunDeviation,
      std::log(row["ns_high"].number() / row["ns_min"].number()) / 3);
}

double FprDeviation(const Row& row) {
  if (!IsTimed(row))
    return (row["fpr_high"].number() - row["fpr_low"].number()) / 3.92;
  // The noise of the count, and 2% for the few filters that were built.
  const double queries = row["queries"].number();
  const double count = row["fpr"].number() * queries;
  return std::hypot(std::sqrt(count + 1), 0.02 * count) / queries;
}

// The logarithm of the ratio of times, less that of the machine's own slowing.
Change TimeChange(const Row& base, const Row& next) {
  const auto log_ratio = [&](const char* column) {
    return std::log(next[column].number() / base[column].number());
  };
  const double drift = log_ratio("yardstick");
  // A kernel may slow down more or less than the yardstick does. Busy caches
  // slow kernels so unevenly that they only add to the noise.
  const double doubt = std::hypot(drift / 2, log_ratio("read_ns"));
  return {log_ratio("ns_per_key") - drift,
          std::hypot(TimeDeviation(base), TimeDeviation(next), doubt)};
}

// A mean in which steadier rows weigh more. The rows of a run share much of
// their noise, so many together are taken to be little surer than a typical
// one.
Change OverallTimeChange(const std::vector<Change>& changes) {
  constexpr double kCorrelation = 0.5;
  double weights = 0;
  double sum = 0;
  double shared_deviation = 0;
  for (const Change& change : changes) {
    const double weight = 1 / (change.deviation * change.deviation);
    weights += weight;
    sum += weight * change.size;
    shared_deviation += weight * change.deviation;
  }
  shared_deviation /= weights;
  return {sum / weights,
          std::sqrt(kCorrelation * shared_deviation * shared_deviation +
                    (1 - kCorrelation) / weights)};
}

struct Pair {
  const Row& base;
  const Row& next;
  std::optional<Change> time = {};
  Direction time_direction = Direction::kSame;
  Direction fpr_direction = Direction::kSame;

  bool same_hash() const { return base["hash"] == next["hash"]; }
  bool misses_keys() const { return next["false_negatives"].count() > 0; }
  bool Is(Direction direction) const {
    return time_direction == direction || fpr_direction == direction;
  }
};

// The axes, with a retired hash under the name that it was asked for by.
std::string AxesAsAsked(Row row) {
  const absl::StatusOr<const Hash*> hash = FindHash(row["hash"].text());
  if (hash.ok() && !(*hash)->former_name.empty())
    row.Set("hash", (*hash)->former_name);
  return DescribeAxes(row);
}

// Rows with the same axes pair up in their order. A hash meets itself if it
// can, and otherwise the function that had or has its name.
absl::StatusOr<std::vector<Pair>> PairUp(const Rows& base, const Rows& next) {
  std::vector<const Row*> partners(base.size());
  std::set<const Row*> taken;
  for (const bool exact : {true, false}) {
    const auto axes = [&](const Row& row) {
      return exact ? DescribeAxes(row) : AxesAsAsked(row);
    };
    std::multimap<std::string, const Row*> free;
    for (const Row& row : next) {
      if (!taken.contains(&row)) free.emplace(axes(row), &row);
    }
    for (auto&& [row, partner] : std::views::zip(base, partners)) {
      const auto [first, last] = free.equal_range(axes(row));
      if (partner == nullptr && first != last)
        taken.insert(partner = free.extract(first).mapped());
    }
  }
  std::vector<Pair> pairs;
  for (const auto& [row, partner] : std::views::zip(base, partners)) {
    if (partner == nullptr) {
      return BadInput(
          "the new run is missing %d of the base's %d rows, such as: %s",
          base.size() - taken.size(), base.size(), DescribeAxes(row));
    }
    pairs.push_back({row, *partner});
  }
  return pairs;
}

// Different functions may well differ in F, so theirs is not judged.
void Judge(Pair& pair, size_t num_pairs, double least_time_change) {
  if (pair.misses_keys()) {
    pair.fpr_direction = Direction::kWorse;
  } else if (pair.same_hash()) {
    const Change fpr = {
        pair.next["fpr"].number() - pair.base["fpr"].number(),
        std::hypot(FprDeviation(pair.base), FprDeviation(pair.next))};
    pair.fpr_direction = fpr.Judge(num_pairs);
  }
  if (!IsTimed(pair.base)) return;
  pair.time = TimeChange(pair.base, pair.next);
  pair.time_direction = pair.time->Judge(num_pairs, least_time_change);
}

std::string Percent(double log_ratio) {
  return absl::StrFormat("%+.1f%%", 100 * std::expm1(log_ratio));
}

std::string VerdictOf(const Pair& pair) {
  std::vector<std::string> words;
  if (pair.time_direction != Direction::kSame) {
    words.emplace_back(pair.time_direction == Direction::kWorse ? "slower"
                                                                : "faster");
  }
  if (pair.misses_keys()) {
    words.emplace_back("misses keys");
  } else if (!pair.same_hash()) {
    words.push_back("now " + pair.next["hash"].text() + ": F not compared");
  } else if (pair.fpr_direction != Direction::kSame) {
    words.emplace_back(pair.fpr_direction == Direction::kWorse ? "worse F"
                                                               : "better F");
  }
  return absl::StrJoin(words, ", ");
}

std::string TableOf(const Rows& base, const std::vector<Pair>& pairs) {
  std::vector<const Pair*> shown;
  for (const Pair& pair : pairs) {
    if (pairs.size() <= kMaxShownRows || pair.Is(Direction::kWorse) ||
        pair.Is(Direction::kBetter))
      shown.push_back(&pair);
  }
  if (shown.empty()) return "";
  std::ranges::stable_partition(
      shown, [](const Pair* pair) { return pair->Is(Direction::kWorse); });
  const RowLabels labels(base);
  std::vector<std::string> header = {"base F", "new F", "verdict"};
  if (pairs.front().time)
    header.insert(header.begin(), {"base ns", "new ns", "change", "noise"});
  Table table(labels.Header(header));
  for (const Pair* pair : shown | std::views::take(kMaxShownRows)) {
    std::vector<std::string> cells = {FormatFpr(pair->base["fpr"].number()),
                                      FormatFpr(pair->next["fpr"].number()),
                                      VerdictOf(*pair)};
    if (pair->time) {
      cells.insert(cells.begin(),
                   {absl::StrFormat("%.2f", pair->base["ns_per_key"].number()),
                    absl::StrFormat("%.2f", pair->next["ns_per_key"].number()),
                    Percent(pair->time->size),
                    absl::StrFormat("%.0f%%", 100 * pair->time->deviation)});
    }
    table.AddRow(labels.Cells(pair->base, cells));
  }
  return "\n" + table.ToMarkdown();
}

absl::Status DiffTables(const Rows& base, const Rows& next, double threshold,
                        RunDiff& diff) {
  BLOOMLAB_ASSIGN_OR_RETURN(std::vector<Pair> pairs, PairUp(base, next));
  const double least_time_change = std::log1p(threshold);
  std::vector<Change> times;
  size_t num_worse = 0;
  size_t num_better = 0;
  for (Pair& pair : pairs) {
    Judge(pair, pairs.size(), least_time_change);
    if (pair.time) times.push_back(*pair.time);
    num_worse += pair.Is(Direction::kWorse);
    num_better += pair.Is(Direction::kBetter);
  }
  diff.got_worse |= num_worse > 0;
  absl::StrAppendFormat(&diff.markdown,
                        "\nOf %d %s%s, %d got worse and %d better.",
                        pairs.size(), times.empty() ? "cell" : "timed row",
                        pairs.size() == 1 ? "" : "s", num_worse, num_better);
  if (next.size() > pairs.size()) {
    absl::StrAppendFormat(&diff.markdown, " %d more are new.",
                          next.size() - pairs.size());
  }
  if (const auto replaced =
          std::ranges::count(pairs, false, &Pair::same_hash)) {
    absl::StrAppendFormat(&diff.markdown,
                          " In %d, the hash's name now stands for another "
                          "function, so F is not compared.",
                          replaced);
  }
  if (!times.empty()) {
    const Change overall = OverallTimeChange(times);
    const bool slower =
        overall.Judge(1, least_time_change) == Direction::kWorse;
    diff.got_worse |= slower;
    absl::StrAppendFormat(&diff.markdown,
                          " Overall the time changed by %s (noise %.1f%%)%s.",
                          Percent(overall.size), 100 * overall.deviation,
                          slower ? ": slower" : "");
  }
  diff.markdown += "\n" + TableOf(base, pairs);
  return absl::OkStatus();
}

absl::Status CheckTimesComparable(const json& base, const json& next) {
  if (base.contains("peers")) {
    return BadInput(
        "each race against the peers picks its own finalists; compare runs of "
        "a fixed grid, such as `bloomlab bench quick`");
  }
  for (const char* key :
       {"cpu", "num_cpus", "caches", "page_bytes", "huge_pages", "target"}) {
    const json::json_pointer field("/machine/" + std::string(key));
    if (!base.contains(field) || !next.contains(field)) {
      return BadInput("a manifest does not record the machine's %s", key);
    }
    if (base[field] != next[field]) {
      return BadInput(
          "times from another machine or target cannot be compared: %s was %s "
          "and is %s",
          key, base[field].dump(), next[field].dump());
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RunDiff> DiffRuns(const std::string& base_folder,
                                 const std::string& new_folder,
                                 double threshold) {
  BLOOMLAB_ASSIGN_OR_RETURN(const json base, ReadManifest(base_folder));
  BLOOMLAB_ASSIGN_OR_RETURN(const json next, ReadManifest(new_folder));
  if (base["kind"] != next["kind"]) {
    return BadInput("a %s run cannot be compared with a %s run",
                    base["kind"].dump(), next["kind"].dump());
  }
  if (base["status"] != "complete")
    return BadInput("the run in %s is not finished", base_folder);
  RunDiff diff = {false, ""};
  for (const bool timed : {false, true}) {
    if (base["kind"] == (timed ? "sweep" : "bench")) continue;
    if (timed) BLOOMLAB_RETURN_IF_ERROR(CheckTimesComparable(base, next));
    const std::string file = timed ? kTimingsFile : kResultsFile;
    const std::span<const Column> columns =
        timed ? kTimingColumns : ResultColumns();
    BLOOMLAB_ASSIGN_OR_RETURN(const Rows then,
                              ReadTable(base_folder, base, file, columns));
    BLOOMLAB_ASSIGN_OR_RETURN(const Rows now,
                              ReadTable(new_folder, next, file, columns));
    if (then.empty())
      return BadInput("%s in %s has no rows", file, base_folder);
    BLOOMLAB_RETURN_IF_ERROR(DiffTables(then, now, threshold, diff));
  }
  diff.markdown.insert(0, diff.got_worse ? "**Something got worse.**\n"
                                         : "**Nothing got worse.**\n");
  return diff;
}

}  // namespace bloomlab
