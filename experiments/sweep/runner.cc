#include "bloomlab/experiments/sweep/runner.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <mutex>

#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/parallel.h"
#include "bloomlab/experiments/text/progress.h"
#include "bloomlab/filters/layout.h"

namespace bloomlab {
namespace {

constexpr uint64_t kBytesPerRow = 3000;
// Its stack and its arena of the heap, which count against `ulimit -v`.
constexpr uint64_t kBytesPerThread = 72 << 20;

// With the key files, which have been read by now, and the rows to come.
uint64_t BaseBytes(uint64_t num_cells) {
  // Not getrusage, whose peak includes that of the program that started us.
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE)) +
         kBytesPerRow * num_cells;
}

uint64_t FreeBytes(uint64_t num_cells) {
  const uint64_t limit = MemoryLimitBytes() / 16 * 15;
  return limit - std::min(limit, BaseBytes(num_cells));
}

// The seconds that a unit of the cell's work takes on one thread.
absl::StatusOr<double> TimeScaledDown(const Cell& cell, uint64_t queries) {
  constexpr double kMostWork = 200'000;
  constexpr uint64_t kCachedBits = uint64_t{1} << 28;
  constexpr double kSecondsPerMiss = 4e-9;
  const double scale = std::min(
      1.0, kMostWork / (SetUpWork(cell) + static_cast<double>(queries)));
  const auto scaled = [&](uint64_t count) {
    return 1 + static_cast<uint64_t>(static_cast<double>(count - 1) * scale);
  };
  Cell small = cell;
  small.num_keys = scaled(cell.num_keys);
  const uint64_t step = cell.spec.type->BitsStep(cell.spec.parameter);
  // Rounded up, so that a type that fills up still holds the keys.
  small.spec.num_bits =
      step *
      static_cast<uint64_t>(std::ceil(static_cast<double>(cell.spec.num_bits) /
                                      static_cast<double>(step) *
                                      static_cast<double>(small.num_keys) /
                                      static_cast<double>(cell.num_keys)));
  Counts counts = {.queries_per_trial = scaled(queries)};

  double seconds = HUGE_VAL;
  for (const uint64_t trials : {1, 2}) {  // The first warms up.
    const auto start = std::chrono::steady_clock::now();
    BLOOMLAB_RETURN_IF_ERROR(AddTrials(small, trials, counts));
    const auto elapsed = std::chrono::steady_clock::now() - start;
    seconds = std::min(seconds, std::chrono::duration<double>(elapsed).count());
  }
  // A member is inserted and then checked; an absent key fails early.
  const double share_of_members = static_cast<double>(cell.num_keys) /
                                  static_cast<double>(cell.num_keys + queries);
  const Layout* layout = cell.spec.type->AsBloom();
  const double misses =
      layout == nullptr || layout->blocked()
          ? 1 + share_of_members
          : std::lerp(2.0, 2.0 * cell.spec.parameter, share_of_members);
  return seconds / (SetUpWork(small) + static_cast<double>(scaled(queries))) +
         (cell.spec.num_bits > kCachedBits ? misses * kSecondsPerMiss : 0);
}

}  // namespace

absl::Status CheckMemory(const Sweep& sweep,
                         const std::vector<uint64_t>& indices) {
  const uint64_t free_bytes = FreeBytes(indices.size());
  for (const uint64_t index : indices) {
    const Cell& cell = sweep.cells[index].cell;
    if (TrialBytes(cell) <= free_bytes) continue;
    return BadInput(
        "%s with N = %s and M = %s needs %s of memory, but only %s can be had",
        cell.spec.type->name, FormatCount(cell.num_keys),
        FormatCount(cell.spec.num_bits),
        FormatBytes(static_cast<double>(TrialBytes(cell))),
        FormatBytes(static_cast<double>(free_bytes)));
  }
  return absl::OkStatus();
}

SweepRunner::SweepRunner(const Sweep& sweep,
                         const std::vector<uint64_t>& indices, int max_threads)
    : num_cells_(sweep.cells.size()),
      base_bytes_(BaseBytes(indices.size())),
      free_bytes_(FreeBytes(indices.size())) {
  uint64_t largest_bytes = 0;
  for (const uint64_t index : indices) {
    const auto& [label, cell, effort] = sweep.cells[index];
    const FprModel ideal = cell.spec.type->Model(cell.spec, cell.num_keys);
    jobs_.push_back({&sweep.cells[index], MakeSchedule(cell, ideal, effort)});
    total_work_ += jobs_.back().schedule.work;
    largest_bytes = std::max(largest_bytes, TrialBytes(cell));
  }
  const uint64_t spare = free_bytes_ - std::min(free_bytes_, largest_bytes);
  num_threads_ = static_cast<int>(
      std::min<uint64_t>(1 + spare / kBytesPerThread, max_threads));
  free_bytes_ -= (num_threads_ - 1) * kBytesPerThread;

  const auto runs_alone = [&](const Job& job) {
    return job.schedule.work > total_work_ / 2 / num_threads_ ||
           TrialBytes(job.cell->cell) > free_bytes_ / num_threads_;
  };
  std::ranges::stable_sort(jobs_, std::greater(),
                           [](const Job& job) { return job.schedule.work; });
  num_alone_ =
      jobs_.size() - std::ranges::stable_partition(jobs_, runs_alone).size();
}

int SweepRunner::ThreadsThatFit(const Cell& cell) const {
  int threads = num_threads_;
  while (threads > 1 && TrialBytes(cell, threads) > free_bytes_) --threads;
  return threads;
}

uint64_t SweepRunner::PeakBytes() const {
  uint64_t peak = 0;
  for (size_t i = 0; i < jobs_.size(); ++i) {
    const Cell& cell = jobs_[i].cell->cell;
    peak =
        std::max(peak, i < num_alone_ ? TrialBytes(cell, ThreadsThatFit(cell))
                                      : TrialBytes(cell) * num_threads_);
  }
  return base_bytes_ + peak;
}

// Times the cells that lie at even steps through the work.
absl::StatusOr<double> SweepRunner::EstimateSeconds() const {
  constexpr double kSamples = 64;
  constexpr double kSecondsPerCell = 5e-5;
  const double step = total_work_ / kSamples;
  double seconds = kSecondsPerCell * static_cast<double>(jobs_.size());
  double work = step / 2;
  for (const Job& job : jobs_) {
    work += job.schedule.work;
    const double steps = std::floor(work / step);
    if (steps == 0) continue;
    work -= steps * step;
    BLOOMLAB_ASSIGN_OR_RETURN(
        const double rate,
        TimeScaledDown(job.cell->cell, job.schedule.queries));
    seconds += steps * step * rate;
  }
  return seconds / std::min(num_threads_, NumCores());
}

absl::Status SweepRunner::Run(
    const std::function<absl::Status(Row)>& sink) const {
  Progress progress("sweep", total_work_);
  std::mutex sink_mutex;
  const auto run = [&](const Job& job, int num_threads) -> absl::Status {
    const SweepCell& item = *job.cell;
    BLOOMLAB_ASSIGN_OR_RETURN(
        const Measurement measurement,
        MeasureCell(item.cell, {.effort = item.effort,
                                .num_cells = num_cells_,
                                .num_threads = num_threads,
                                .on_progress = [&](double share) {
                                  progress.Advance(share * job.schedule.work);
                                }}));
    Row row = ResultRow(item.label, item.cell, measurement);
    const std::scoped_lock lock(sink_mutex);
    return sink(std::move(row));
  };
  for (size_t i = 0; i < num_alone_; ++i) {
    BLOOMLAB_RETURN_IF_ERROR(
        run(jobs_[i], ThreadsThatFit(jobs_[i].cell->cell)));
  }
  return ParallelFor(jobs_.size() - num_alone_, num_threads_,
                     [&](size_t i) { return run(jobs_[num_alone_ + i], 1); });
}

}  // namespace bloomlab
