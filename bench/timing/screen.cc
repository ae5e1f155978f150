#include "bloomlab/bench/timing/screen.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr uint64_t kLargeFilterBits = uint64_t{1} << 27;
constexpr size_t kFiltersPerHeat = 5;
constexpr size_t kAdvancing = 2;

}  // namespace

absl::StatusOr<std::vector<Timing>> Screen(std::vector<Timing> rows,
                                           TimingOptions options) {
  options.effort = {.repetitions = 3, .seconds = 0.0003};
  options.fpr_effort = {.max_queries = 0, .members = 0};
  options.max_warm_up_seconds = TimingOptions().max_warm_up_seconds;
  Timer timer;
  BLOOMLAB_RETURN_IF_ERROR(TimeRows(rows, options, timer));
  std::ranges::sort(rows, {}, [](auto& row) { return row.speed.ns_min; });
  return rows;
}

absl::StatusOr<std::vector<Timing>> ScreenThenTime(std::vector<Timing> rows,
                                                   const Final& final,
                                                   const TimingOptions& options,
                                                   Timer& timer) {
  BLOOMLAB_ASSIGN_OR_RETURN(rows, Screen(std::move(rows), options));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto finalists, final.choose(rows));
  std::vector<Timing> timed, heat;
  int round = 0;
  for (const auto own : finalists | kBySubject) {
    if (final.cost && own.front().subject.spec.num_bits > kLargeFilterBits &&
        std::cmp_greater_equal(std::ranges::distance(heat | kBySubject),
                               kFiltersPerHeat)) {
      BLOOMLAB_RETURN_IF_ERROR(TimeRows(heat, options, timer));
      std::vector<Timing> best = heat;
      for (const Timing& row : heat) {
        timed.emplace_back(row).subject.case_name = "heat";
      }
      std::erase_if(best, [](auto& row) { return row.task.op != Op::kLookup; });
      std::ranges::sort(best, {}, final.cost);
      std::erase_if(heat, [&](const Timing& row) {
        return !std::ranges::contains(best | std::views::take(kAdvancing),
                                      row.subject, &Timing::subject);
      });
      ++round;
    }
    heat.insert(heat.end(), own.begin(), own.end());
    for (Timing& row : heat) row.round = round;
  }
  BLOOMLAB_RETURN_IF_ERROR(TimeRows(heat, options, timer));
  timed.insert(timed.end(), heat.begin(), heat.end());
  return timed;
}

}  // namespace bloomlab
