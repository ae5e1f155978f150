// What a lap of each operation does, and how its answers are checked.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "bloomlab/bench/timing/timed_filter.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Reading the clock costs as much as a hundred keys.
constexpr size_t kMinLapKeys = 4096;
// A pool of queries is cut into this many laps.
constexpr int kWindows = 8;
// Of each repetition, this many answers are checked.
constexpr size_t kCheckedKeys = 4096;

// Hands out the keys of a pool in turn, a window at a time and without end.
class Windows {
 public:
  Windows(KeyBatch pool, size_t size)
      : pool_(pool), size_(std::min(size, pool.size())) {}

  size_t size() const { return size_; }
  size_t position() const { return position_; }  // Of the last one.

  KeyBatch Next() {
    position_ = position_ + 2 * size_ <= pool_.size() ? position_ + size_ : 0;
    return pool_.Slice(position_, size_);
  }

 private:
  KeyBatch pool_;
  size_t size_;
  size_t position_ = 0;
};

}  // namespace

// One thread's lookups.
class TimedFilter::Reader {
 public:
  Reader(const TimedFilter& timed, const Task& task, int thread)
      : timed_(timed),
        filter_(*timed.filter_),
        task_(task),
        queries_(timed.workload_.queries(task.hit_rate)),
        windows_(queries_.keys,
                 std::max(queries_.keys.size() / kWindows, task.batch_keys)),
        found_(std::make_unique<bool[]>(windows_.size())) {
    if (timed.options_.owned_strings && filter_.AsBloom() &&
        task.api == Api::kBatch) {
      owned_ = timed.workload_.owned_queries(task.hit_rate);
    }
    // Threads start far apart, or they would find their keys in one another's
    // caches.
    for (int i = 0; i < thread * kWindows / task.threads; ++i) windows_.Next();
  }

  size_t window_keys() const { return windows_.size(); }

  void ReadWindow() {
    InBatches(windows_.Next(), task_.batch_keys, [&](KeyBatch batch, size_t i) {
      if (owned_.empty())
        return filter_.MayContain(batch, {&found_[i], batch.size()}, task_.api);
      filter_.AsBloom()->MayContain(
          owned_.subspan(windows_.position() + i, batch.size()), &found_[i]);
    });
  }

  void WarmUp() {
    const auto end =
        Clock::now() + Seconds(timed_.options_.max_warm_up_seconds);
    for (uint64_t done = 0;
         done < NumWarmUpKeys(filter_.spec().num_bits) && Clock::now() < end;
         done += window_keys()) {
      filter_.MayContain(windows_.Next(), {found_.get(), window_keys()},
                         Api::kBatch);
    }
  }

  absl::Status CheckLastWindow() const {
    const size_t count = std::min(kCheckedKeys, window_keys());
    const size_t skipped = window_keys() - count;
    return timed_.CheckAnswers(queries_, windows_.position() + skipped, count,
                               &found_[skipped]);
  }

 private:
  const TimedFilter& timed_;
  const AnyFilter& filter_;
  Task task_;
  const Queries& queries_;
  std::span<const std::string> owned_;
  Windows windows_;
  std::unique_ptr<bool[]> found_;
};

// Compares the answers to queries from `first` on with those of the batch call,
// by which F is measured.
absl::Status TimedFilter::CheckAnswers(const Queries& queries, size_t first,
                                       size_t count, const bool* found) const {
  const auto expected = std::make_unique<bool[]>(count);
  filter_->MayContain(queries.keys.Slice(first, count), {expected.get(), count},
                      Api::kBatch);
  for (size_t i = 0; i < count; ++i) {
    if (queries.is_member[first + i] && !expected[i]) {
      return WrongAnswers("missed a key that was inserted");
    }
    if (found != nullptr && found[i] != expected[i]) {
      return WrongAnswers("gave two answers for one key");
    }
  }
  return absl::OkStatus();
}

TimedCase TimedFilter::CaseOf(const Task& task) {
  if (task.op == Op::kInsert) return InsertCase(task);
  return task.op == Op::kLookup ? LookupCase(task) : HashCase(task);
}

TimedCase TimedFilter::InsertCase(const Task& task) {
  Windows sets(workload_.insertions(), subject_.num_members);
  const auto lap = [this, task, sets]() mutable {
    const size_t fills = (kMinLapKeys + num_inserted() - 1) / num_inserted();
    double making_seconds = 0;
    const auto insert = [&] {
      for (size_t i = 0; i < fills; ++i) {
        // A Bloom filter takes keys at the same speed however full it is.
        if (i > 0 && subject_.spec.type->fills_up) Clear();
        making_seconds += Fill(sets.Next(), task);
      }
    };
    Clear();
    const Lap lap =
        task.threads > 1 ? TimeLapByWallClock(0, insert) : TimeLap(0, insert);
    return Lap{fills * num_inserted(),
               std::max(lap.seconds - making_seconds, 1e-9)};
  };
  const auto check = [this, task, &probes = workload_.queries(1)] {
    const bool held_other_keys =
        workload_.insertions().size() >= 2 * subject_.num_members;
    BLOOMLAB_RETURN_IF_ERROR(held_other_keys ? Refill(task) : status_);
    return CheckAnswers(probes, 0, std::min(kCheckedKeys, probes.keys.size()),
                        nullptr);
  };
  return {.name = {}, .lap = lap, .check = check};
}

TimedCase TimedFilter::LookupCase(const Task& task) {
  const auto readers = std::make_shared<std::vector<Reader>>();
  for (int i = 0; i < task.threads; ++i) readers->emplace_back(*this, task, i);
  const auto lap = [readers] {
    Reader& first = readers->front();
    if (readers->size() == 1) {
      return TimeLap(first.window_keys(), [&] { first.ReadWindow(); });
    }
    // By the wall clock, so that threads which share a core gain nothing.
    const auto end = Clock::now() + std::chrono::milliseconds(20);
    std::atomic<uint64_t> num_keys = 0;
    const auto read = [&](Reader& reader) {
      do {
        reader.ReadWindow();
        num_keys += reader.window_keys();
      } while (Clock::now() < end);
    };
    const Lap lap = TimeLapByWallClock(0, [&] {
      std::vector<std::jthread> threads;
      for (Reader& reader : std::span(*readers).subspan(1)) {
        threads.emplace_back(read, std::ref(reader));
      }
      read(first);
    });
    return Lap{num_keys, lap.seconds};
  };
  return {.name = {},
          .lap = lap,
          .warm_up = [readers] { readers->front().WarmUp(); },
          .check = [readers] { return readers->back().CheckLastWindow(); }};
}

TimedCase TimedFilter::HashCase(const Task& task) {
  // For a family that gives draws, the first draw over the filter's bits.
  const auto bind = [&](const Target& target) {
    const Hash& hash = *subject_.spec.strategy.hash;
    if (!hash.gives_draws()) return hash.bind(build_.seed, target);
    const uint64_t range[] = {subject_.spec.num_bits};
    return hash.bind_draws(build_.seed, range, hash.bits, target).front();
  };
  const HashFunction hash = bind(*subject_.target);
  const KeyBatch pool = workload_.queries(0).keys;
  const size_t batch_keys =
      std::min(task.batch_keys > 0 ? task.batch_keys : 1024, pool.size());
  Windows windows(pool, std::max(pool.size() / kWindows, batch_keys));
  std::vector<uint64_t> values(batch_keys);
  const auto lap = [hash, windows, values]() mutable {
    return TimeLap(windows.size(), [&] {
      InBatches(windows.Next(), values.size(),
                [&](KeyBatch batch, size_t) { hash(batch, values.data()); });
    });
  };
  const KeyBatch sample = pool.Slice(0, std::min<size_t>(batch_keys, 256));
  std::vector<uint64_t> expected(sample.size());
  bind(Targets().back())(sample, expected.data());
  const auto check = [this, hash, sample, expected] {
    std::vector<uint64_t> computed(sample.size());
    hash(sample, computed.data());
    if (computed == expected) return absl::OkStatus();
    return WrongAnswers("hashes differently on another target");
  };
  return {.name = {}, .lap = lap, .check = check};
}

}  // namespace bloomlab
