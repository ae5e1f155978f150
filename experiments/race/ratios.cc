#include "bloomlab/experiments/race/ratios.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "absl/strings/str_format.h"

namespace bloomlab {
namespace {

constexpr char kLine[] =
    "| %-7s | %-6s | %-8s | %-7s | %-18s | %5s | %5s | %7s | %7s | %s | %s |\n";

std::string Name(const std::optional<Timing>& row, const char* if_none = "") {
  if (!row) return if_none;
  const FilterSpec& spec = row->subject.spec;
  const std::string& hash = spec.strategy.hash->name;
  if (LibraryOf(spec) == kOwnLibrary) {
    return absl::StrFormat("%s %s=%d %s%s", spec.type->name,
                           spec.type->parameter_name, spec.parameter, hash,
                           AdapterOf(spec) ? " typed" : "");
  }
  return absl::StrFormat("%s %s (%s hash; %s; %s)", LibraryOf(spec),
                         spec.type->name, hash, NameOf(row->task.api),
                         row->subject.target_name());
}

std::optional<double> Nanoseconds(const std::optional<Timing>& row) {
  return row.transform([](auto& r) { return Round(r.speed.ns_per_key, 5); });
}

std::optional<double> Ratio(const Contest& contest,
                            const std::optional<Timing>& ours) {
  if (!ours || !contest.peer) return std::nullopt;
  return Round(contest.peer->speed.ns_per_key / ours->speed.ns_per_key, 4);
}

std::string Fixed(std::optional<double> value) {
  return value ? absl::StrFormat("%.2f", *value) : "";
}

std::string BinarySize(uint64_t num_bits) {
  const double kibibytes = static_cast<double>(num_bits) / 8192;
  return kibibytes < 1024 ? absl::StrFormat("%.4g KiB", kibibytes)
                          : absl::StrFormat("%.4g MiB", kibibytes / 1024);
}

// "2.41-3.10"
std::string Range(const std::vector<double>& ratios) {
  if (ratios.empty()) return "";
  const auto [worst, best] = std::ranges::minmax(ratios);
  return ratios.size() == 1 ? Fixed(worst) : Fixed(worst) + "-" + Fixed(best);
}

}  // namespace

Row RatioRow(const Race& race, const Contest& contest) {
  return {{"case", race.rules->name},
          {"keys", race.keys->name()},
          {"op", NameOf(contest.task.op)},
          {"api", NameOf(contest.task.api)},
          {"hit_rate", contest.task.hit_rate},
          {"target", contest.target->name},
          {"size_bytes", race.num_bits / 8},
          {"ours", Name(contest.ours)},
          {"ours_ns", Nanoseconds(contest.ours)},
          {"peer", Name(contest.peer)},
          {"peer_ns", Nanoseconds(contest.peer)},
          {"ratio", Ratio(contest, contest.ours)},
          {"best", Name(contest.best)},
          {"best_ns", Nanoseconds(contest.best)},
          {"best_ratio", Ratio(contest, contest.best)}};
}

std::string ContestsHeader() {
  const std::string names =
      absl::StrFormat(kLine, "case", "keys", "size", "target", "work", "ratio",
                      "best", "our ns", "peer ns", "our best", "peer");
  std::string rule = names;
  std::ranges::replace_if(
      rule, [](char c) { return c != '|' && c != '\n'; }, '-');
  return names + rule;
}

std::string ContestLine(const Race& race, const Contest& contest) {
  const Task& task = contest.task;
  std::string work =
      absl::StrFormat("%s %s", NameOf(task.api), NameOf(task.op));
  if (task.op == Op::kLookup) {
    absl::StrAppendFormat(&work, " %g%%", 100 * task.hit_rate);
  }
  return absl::StrFormat(
      kLine, race.rules->name, race.keys->name(), BinarySize(race.num_bits),
      contest.target->name, work, Fixed(Ratio(contest, contest.ours)),
      Fixed(Ratio(contest, contest.best)), Fixed(Nanoseconds(contest.ours)),
      Fixed(Nanoseconds(contest.peer)), Name(contest.best, "none eligible"),
      Name(contest.peer, "none eligible"));
}

Table RatioRanges(const std::vector<Race>& races,
                  const std::map<uint64_t, double>& floors) {
  struct Ratios {
    std::vector<double> ours, best;
  };
  std::map<std::string, std::map<uint64_t, Ratios>> works;
  for (const Race& race : races) {
    for (const Contest& contest : race.contests) {
      const std::string work = absl::StrFormat(
          "%s%s %s, %s, %s",
          race.rules->layout ? std::string(race.rules->name) + ": " : "",
          NameOf(contest.task.api), NameOf(contest.task.op), race.keys->name(),
          contest.target->name);
      Ratios& cell = works[work][race.asked_bits];
      if (auto r = Ratio(contest, contest.ours)) cell.ours.push_back(*r);
      if (auto r = Ratio(contest, contest.best)) cell.best.push_back(*r);
      if (const auto gain = contest.two_thread_gain) {
        works["two threads over one, our lookups"][race.asked_bits]
            .ours.push_back(*gain);
      }
    }
  }
  const auto row_of = [&](const std::string& label, const auto& cell) {
    std::vector<std::string> row = {label};
    for (uint64_t size : floors | std::views::keys) row.push_back(cell(size));
    return row;
  };
  Table table(
      row_of("Times as fast: default options (best choice)", BinarySize));
  for (auto& [work, cells] : works) {
    table.AddRow(row_of(work, [&](uint64_t size) {
      const auto& [ours, best] = cells[size];
      return Range(ours) + (best.empty() ? "" : " (" + Range(best) + ")");
    }));
  }
  table.AddRow(row_of("floor: one random read per key", [&](uint64_t size) {
    return Fixed(floors.at(size)) + " ns";
  }));
  return table;
}

}  // namespace bloomlab
