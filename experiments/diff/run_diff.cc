#include "bloomlab/experiments/diff/run_diff.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "bloomlab/experiments/diff/changes.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/experiments/run/settings.h"
#include "bloomlab/experiments/speed/row_labels.h"
#include "bloomlab/experiments/speed/timings_csv.h"
#include "bloomlab/experiments/sweep/results.h"
#include "bloomlab/experiments/text/csv.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// A longer table shows only what changed, and at most this many of those.
constexpr size_t kMaxShownRows = 80;

// A filter beyond this size lives in a cache that other cores share.
constexpr double kContendedBits = 4 * 8 << 20;

// What is compared of a row.
struct Reading {
  CsvRow row;
  double fpr;
  double fpr_deviation;
  bool misses_keys = false;
  std::optional<RowTime> speed = {};
};

using Numbers = std::map<std::string_view, double>;

absl::StatusOr<Numbers> ReadNumbers(
    const CsvTable& table, const CsvRow& row,
    std::initializer_list<std::string_view> names) {
  Numbers numbers;
  for (const std::string_view name : names) {
    BLOOMLAB_ASSIGN_OR_RETURN(const size_t column, table.Column(name));
    double& number = numbers[name];
    const bool may_be_zero =
        name.starts_with("f");  // An F, or a count of them.
    if (!absl::SimpleAtod(row[column], &number) || !std::isfinite(number) ||
        number < 0 || (number == 0 && !may_be_zero)) {
      return BadInput("'%s' is not a value of %s", Printable(row[column]),
                      name);
    }
  }
  return numbers;
}

absl::StatusOr<Reading> ReadCell(const CsvTable& table, const CsvRow& row) {
  BLOOMLAB_ASSIGN_OR_RETURN(
      Numbers cell,
      ReadNumbers(table, row,
                  {"fpr", "fpr_low", "fpr_high", "false_negatives"}));
  return Reading{.row = row,
                 .fpr = cell["fpr"],
                 .fpr_deviation = (cell["fpr_high"] - cell["fpr_low"]) / 3.92,
                 .misses_keys = cell["false_negatives"] > 0};
}

absl::StatusOr<Reading> ReadTiming(const CsvTable& table, const CsvRow& row) {
  BLOOMLAB_ASSIGN_OR_RETURN(
      Numbers timing,
      ReadNumbers(table, row,
                  {"fpr", "queries", "ns_per_key", "ns_high", "ns_min",
                   "yardstick", "read_ns", "m", "threads"}));
  // The noise of the count, and 2% for the few filters that were built.
  const double count = timing["fpr"] * timing["queries"];
  const double deviation = std::hypot(std::sqrt(count + 1), 0.02 * count);
  const bool contended = timing["m"] > kContendedBits || timing["threads"] > 1;
  return Reading{.row = row,
                 .fpr = timing["fpr"],
                 .fpr_deviation = deviation / timing["queries"],
                 .speed = RowTime{timing["ns_per_key"], timing["ns_high"],
                                  timing["ns_min"], timing["yardstick"],
                                  timing["read_ns"], contended}};
}

// A table's readings in order, each under its axes.
struct Readings {
  CsvTable table;
  std::vector<std::pair<std::string, Reading>> rows = {};
};

std::string AxesOf(const CsvTable& table, const std::vector<size_t>& columns,
                   const CsvRow& row) {
  std::vector<std::string> axes;
  for (const size_t column : columns) {
    if (!row[column].empty()) {
      axes.push_back(table.header[column] + " " + row[column]);
    }
  }
  return absl::StrJoin(axes, ", ");
}

absl::StatusOr<Readings> Read(const std::string& path) {
  Readings readings;
  BLOOMLAB_ASSIGN_OR_RETURN(readings.table, ReadCsv(path));
  const CsvTable& table = readings.table;
  const std::vector<size_t> columns = AxisColumns(table);
  const auto read = path.ends_with(kTimingsFile) ? ReadTiming : ReadCell;
  std::map<std::string, int> repeats;
  for (const CsvRow& row : table.rows) {
    absl::StatusOr<Reading> reading = read(table, row);
    if (!reading.ok()) return WithContext(path, reading.status());
    std::string axes = AxesOf(table, columns, row);
    if (const int repeat = repeats[axes]++; repeat > 0) {
      absl::StrAppendFormat(&axes, " (repeat %d)", repeat);
    }
    readings.rows.emplace_back(std::move(axes), *std::move(reading));
  }
  if (table.rows.empty()) return BadInput("%s has no rows", path);
  return readings;
}

struct Pair {
  Reading base;
  Reading next;
  std::optional<Change> time = {};
  Direction time_direction = Direction::kSame;
  Direction fpr_direction = Direction::kSame;

  bool Is(Direction direction) const {
    return time_direction == direction || fpr_direction == direction;
  }
};

absl::StatusOr<std::vector<Pair>> PairUp(const Readings& base,
                                         const Readings& next) {
  const std::map<std::string, Reading> by_axes(next.rows.begin(),
                                               next.rows.end());
  std::vector<Pair> pairs;
  std::vector<std::string> missing;
  for (const auto& [axes, reading] : base.rows) {
    const auto found = by_axes.find(axes);
    if (found == by_axes.end()) {
      missing.push_back(axes);
    } else {
      pairs.push_back({reading, found->second});
    }
  }
  if (missing.empty()) return pairs;
  return BadInput(
      "the new run is missing %d of the base's %d rows, such as: %s",
      missing.size(), base.rows.size(), Printable(missing.front()));
}

void Judge(Pair& pair, size_t num_pairs, double least_time_change) {
  const Change fpr = {
      pair.next.fpr - pair.base.fpr,
      std::hypot(pair.base.fpr_deviation, pair.next.fpr_deviation)};
  pair.fpr_direction =
      pair.next.misses_keys ? Direction::kWorse : fpr.Judge(num_pairs);
  if (!pair.base.speed) return;
  pair.time = TimeChange(*pair.base.speed, *pair.next.speed);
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
  if (pair.next.misses_keys) {
    words.emplace_back("misses keys");
  } else if (pair.fpr_direction != Direction::kSame) {
    words.emplace_back(pair.fpr_direction == Direction::kWorse ? "worse F"
                                                               : "better F");
  }
  return absl::StrJoin(words, ", ");
}

std::string TableOf(const CsvTable& base, std::vector<Pair> pairs) {
  if (pairs.size() > kMaxShownRows) {
    std::erase_if(pairs, [](const Pair& p) { return VerdictOf(p).empty(); });
  }
  if (pairs.empty()) return "";
  std::stable_partition(pairs.begin(), pairs.end(),
                        [](const Pair& p) { return p.Is(Direction::kWorse); });
  const RowLabels labels(base, base.rows);
  CsvRow header = {"base F", "new F", "verdict"};
  if (pairs.front().time) {
    header.insert(header.begin(), {"base ns", "new ns", "change", "noise"});
  }
  Table table(labels.Header(header));
  for (size_t i = 0; i < std::min(pairs.size(), kMaxShownRows); ++i) {
    const Pair& pair = pairs[i];
    CsvRow cells = {FormatFpr(pair.base.fpr), FormatFpr(pair.next.fpr),
                    VerdictOf(pair)};
    if (pair.time) {
      cells.insert(cells.begin(),
                   {absl::StrFormat("%.2f", pair.base.speed->ns_per_key),
                    absl::StrFormat("%.2f", pair.next.speed->ns_per_key),
                    Percent(pair.time->size),
                    absl::StrFormat("%.0f%%", 100 * pair.time->deviation)});
    }
    table.AddRow(labels.Row(pair.base.row, cells));
  }
  return "\n" + table.ToMarkdown();
}

absl::Status DiffTables(const std::string& base_path,
                        const std::string& new_path, double threshold,
                        RunDiff& diff) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Readings base, Read(base_path));
  BLOOMLAB_ASSIGN_OR_RETURN(const Readings next, Read(new_path));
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
  if (next.rows.size() > pairs.size()) {
    absl::StrAppendFormat(&diff.markdown, " %d more are new.",
                          next.rows.size() - pairs.size());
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
  diff.markdown += "\n" + TableOf(base.table, std::move(pairs));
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
  if (base["status"] != "complete") {
    return BadInput("the run in %s is not finished", base_folder);
  }
  RunDiff diff = {false, ""};
  for (const std::string_view file :
       {std::string_view(kResultsFile), std::string_view(kTimingsFile)}) {
    if (!fs::exists(fs::path(base_folder) / file)) continue;
    if (file == kTimingsFile) {
      BLOOMLAB_RETURN_IF_ERROR(CheckTimesComparable(base, next));
    }
    BLOOMLAB_RETURN_IF_ERROR(DiffTables(fs::path(base_folder) / file,
                                        fs::path(new_folder) / file, threshold,
                                        diff));
  }
  if (diff.markdown.empty()) return BadInput("%s holds no table", base_folder);
  diff.markdown.insert(0, diff.got_worse ? "**Something got worse.**\n"
                                         : "**Nothing got worse.**\n");
  return diff;
}

}  // namespace bloomlab
