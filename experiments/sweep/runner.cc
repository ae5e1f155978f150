#include "bloomlab/experiments/sweep/runner.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <mutex>

#include "bloomlab/bench/machine.h"
#include "bloomlab/experiments/run/parallel.h"
#include "bloomlab/experiments/text/progress.h"

namespace bloomlab {
namespace {

constexpr uint64_t kBytesPerRow = 2000;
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

int ThreadsThatFit(const Cell& cell, int num_threads, uint64_t free_bytes) {
  while (num_threads > 1 && CellBytes(cell, num_threads) > free_bytes) {
    --num_threads;
  }
  return num_threads;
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
  uint64_t& size =
      cell.layout->blocked() ? small.geometry.blocks : small.geometry.lane_bits;
  size = scaled(size);

  double seconds = HUGE_VAL;
  for (int i = 0; i < 2; ++i) {  // The first warms up.
    const auto start = std::chrono::steady_clock::now();
    BLOOMLAB_RETURN_IF_ERROR(Trial(small, i).Run(scaled(queries)).status());
    const auto elapsed = std::chrono::steady_clock::now() - start;
    seconds = std::min(seconds, std::chrono::duration<double>(elapsed).count());
  }
  // A member is inserted and then checked; an absent key fails early.
  const double share_of_members = static_cast<double>(cell.num_keys) /
                                  static_cast<double>(cell.num_keys + queries);
  const double misses =
      cell.layout->blocked()
          ? 1 + share_of_members
          : std::lerp(2.0, 2.0 * cell.geometry.k, share_of_members);
  return seconds / (SetUpWork(small) + static_cast<double>(scaled(queries))) +
         (cell.geometry.num_bits() > kCachedBits ? misses * kSecondsPerMiss
                                                 : 0);
}

}  // namespace

absl::Status CheckMemory(const SweepPlan& plan,
                         const std::vector<uint64_t>& indices) {
  const uint64_t free_bytes = FreeBytes(indices.size());
  for (const uint64_t index : indices) {
    const Cell& cell = plan.cells[index].cell;
    if (TrialBytes(cell) <= free_bytes) continue;
    return BadInput(
        "%s with N = %s and M = %s needs %s of memory, but only %s can be had",
        cell.layout->name, FormatCount(cell.num_keys),
        FormatCount(cell.geometry.num_bits()),
        FormatBytes(static_cast<double>(TrialBytes(cell))),
        FormatBytes(static_cast<double>(free_bytes)));
  }
  return absl::OkStatus();
}

absl::StatusOr<SweepRunner> SweepRunner::Create(
    const SweepPlan& plan, const std::vector<uint64_t>& indices,
    int max_threads) {
  BLOOMLAB_RETURN_IF_ERROR(CheckMemory(plan, indices));
  SweepRunner runner;
  runner.num_cells_ = plan.cells.size();
  runner.base_bytes_ = BaseBytes(indices.size());
  runner.free_bytes_ = FreeBytes(indices.size());
  uint64_t largest_bytes = 0;
  for (const uint64_t index : indices) {
    const SweepCell& item = plan.cells[index];
    const Cell& cell = item.cell;
    runner.jobs_.push_back(
        {&item, MakeSchedule(cell, ModelOf(cell.geometry, cell.num_keys),
                             item.effort)});
    runner.total_work_ += runner.jobs_.back().schedule.work;
    largest_bytes = std::max(largest_bytes, TrialBytes(cell));
  }
  const uint64_t spare_bytes =
      runner.free_bytes_ - std::min(runner.free_bytes_, largest_bytes);
  runner.num_threads_ = static_cast<int>(
      std::min<uint64_t>(1 + spare_bytes / kBytesPerThread, max_threads));
  runner.free_bytes_ -= (runner.num_threads_ - 1) * kBytesPerThread;

  std::stable_sort(runner.jobs_.begin(), runner.jobs_.end(),
                   [](const Job& a, const Job& b) {
                     return a.schedule.work > b.schedule.work;
                   });
  const auto runs_alone = [&](const Job& job) {
    return job.schedule.work > runner.total_work_ / 2 / runner.num_threads_ ||
           TrialBytes(job.cell->cell) >
               runner.free_bytes_ / runner.num_threads_;
  };
  runner.num_alone_ = std::stable_partition(runner.jobs_.begin(),
                                            runner.jobs_.end(), runs_alone) -
                      runner.jobs_.begin();
  return runner;
}

uint64_t SweepRunner::PeakBytes() const {
  uint64_t peak = 0;
  for (size_t i = 0; i < jobs_.size(); ++i) {
    const Cell& cell = jobs_[i].cell->cell;
    peak = std::max(
        peak,
        i < num_alone_
            ? CellBytes(cell, ThreadsThatFit(cell, num_threads_, free_bytes_))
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
    const std::function<absl::Status(CsvRow)>& sink) const {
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
    CsvRow row = ResultRow(item.label, item.cell, measurement);
    const std::scoped_lock lock(sink_mutex);
    return sink(std::move(row));
  };
  for (size_t i = 0; i < num_alone_; ++i) {
    BLOOMLAB_RETURN_IF_ERROR(
        run(jobs_[i],
            ThreadsThatFit(jobs_[i].cell->cell, num_threads_, free_bytes_)));
  }
  return ParallelFor(jobs_.size() - num_alone_, num_threads_,
                     [&](size_t i) { return run(jobs_[num_alone_ + i], 1); });
}

}  // namespace bloomlab
