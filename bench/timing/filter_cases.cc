#include "bloomlab/bench/timing/filter_cases.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "bloomlab/bench/timing/filter_contender.h"
#include "bloomlab/bench/timing/fpr_check.h"

namespace bloomlab {
namespace {

using Clock = std::chrono::steady_clock;

// Reading the clock costs as much as a hundred keys.
constexpr size_t kMinLapKeys = 4096;
// Into how many laps a pool of queries is cut.
constexpr int kWindows = 8;
// How many answers of each repetition are checked.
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

// Calls `call(batch, offset)` for batches of this size; one batch for 0.
template <class Call>
void InBatches(KeyBatch keys, size_t batch_keys, Call call) {
  const size_t step = batch_keys > 0 ? batch_keys : keys.size();
  for (size_t i = 0; i < keys.size(); i += step) call(keys.Slice(i, step), i);
}

Filter& FilterOf(Contender& contender) {
  return dynamic_cast<FilterContender&>(contender).filter();
}

void Insert(Contender& contender, KeyBatch keys, const Task& task) {
  InBatches(keys, task.batch_keys, [&](KeyBatch batch, size_t) {
    if (task.threads > 1) {
      FilterOf(contender).InsertParallel(batch, task.threads);
    } else {
      contender.Insert(batch, task.api);
    }
  });
}

// Holds the answers to queries from `first` on against those of the batch call,
// by which F is measured.
absl::Status CheckAnswers(const Contender& contender, const Queries& queries,
                          size_t first, size_t count, const bool* found) {
  const auto expected = std::make_unique<bool[]>(count);
  contender.Lookup(queries.keys.Slice(first, count), Api::kBatch,
                   expected.get());
  for (size_t i = 0; i < count; ++i) {
    if (queries.is_member[first + i] && !expected[i]) {
      return WrongAnswers(contender, "missed a key that was inserted");
    }
    if (found != nullptr && found[i] != expected[i]) {
      return WrongAnswers(contender, "gave two answers for one key");
    }
  }
  return absl::OkStatus();
}

// One thread's lookups.
class Reader {
 public:
  Reader(const Contender& contender, const Queries& queries, const Task& task)
      : contender_(contender),
        queries_(queries),
        task_(task),
        windows_(queries.keys,
                 std::max(queries.keys.size() / kWindows, task.batch_keys)),
        found_(std::make_unique<bool[]>(windows_.size())) {}

  size_t window_keys() const { return windows_.size(); }
  void SkipWindows(int count) {
    for (int i = 0; i < count; ++i) windows_.Next();
  }

  void ReadWindow() {
    InBatches(windows_.Next(), task_.batch_keys, [&](KeyBatch batch, size_t i) {
      contender_.Lookup(batch, task_.api, &found_[i]);
    });
  }

  // Cut short where the hash is so slow that a miss would not matter.
  void WarmUp() {
    const uint64_t num_keys = NumWarmUpKeys(contender_.identity().num_bits);
    const auto end = Clock::now() + std::chrono::milliseconds(15);
    for (uint64_t done = 0; done < num_keys && Clock::now() < end;
         done += window_keys()) {
      contender_.Lookup(windows_.Next(), Api::kBatch, found_.get());
    }
  }

  absl::Status CheckLastWindow() const {
    const size_t count = std::min(kCheckedKeys, window_keys());
    const size_t skipped = window_keys() - count;
    return CheckAnswers(contender_, queries_, windows_.position() + skipped,
                        count, &found_[skipped]);
  }

 private:
  const Contender& contender_;
  const Queries& queries_;
  Task task_;
  Windows windows_;
  std::unique_ptr<bool[]> found_;
};

// By the wall clock, from before the first thread starts until the last ends:
// threads that take turns on one core gain nothing.
Lap ReadOnThreads(std::vector<Reader>& readers) {
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(20);
  std::atomic<uint64_t> num_keys = 0;
  const auto read = [&](Reader& reader) {
    uint64_t own_keys = 0;
    do {
      reader.ReadWindow();
      own_keys += reader.window_keys();
    } while (Clock::now() < end);
    num_keys += own_keys;
  };
  const Lap lap = TimeLapByWallClock(0, [&] {
    std::vector<std::thread> threads;
    for (size_t i = 1; i < readers.size(); ++i) {
      threads.emplace_back(read, std::ref(readers[i]));
    }
    read(readers.front());
    for (std::thread& thread : threads) thread.join();
  });
  return {num_keys, lap.seconds};
}

// For a family that gives draws, the first draw over the filter's bits.
HashFunction HashOf(const Filter& filter, const Target& target) {
  const Hash& hash = *filter.strategy().hash;
  if (!hash.gives_draws()) return hash.bind(filter.seed(), target);
  const uint64_t range[] = {filter.num_bits()};
  return hash.bind_draws(filter.seed(), range, hash.bits, target).front();
}

}  // namespace

TimedCase InsertCase(Contender& contender, Workload& workload,
                     const Task& task) {
  const KeyBatch members = workload.members();
  const bool rotates = workload.insertions().size() >= 2 * members.size();
  const size_t calls = (kMinLapKeys + members.size() - 1) / members.size();
  const Queries& probes = workload.queries(1);
  Windows sets(workload.insertions(), members.size());
  const auto lap = [&contender, task, calls, sets]() mutable {
    contender.Clear();
    const auto insert = [&] {
      for (size_t i = 0; i < calls; ++i) Insert(contender, sets.Next(), task);
    };
    return task.threads > 1 ? TimeLapByWallClock(calls * sets.size(), insert)
                            : TimeLap(calls * sets.size(), insert);
  };
  const auto check = [&contender, &probes, task, members, rotates] {
    if (rotates) {
      contender.Clear();
      Insert(contender, members, task);
    }
    const size_t count = std::min(kCheckedKeys, probes.keys.size());
    return CheckAnswers(contender, probes, 0, count, nullptr);
  };
  return {.name = {}, .lap = lap, .check = check};
}

TimedCase LookupCase(const Contender& contender, Workload& workload,
                     const Task& task) {
  const auto readers = std::make_shared<std::vector<Reader>>();
  for (int i = 0; i < task.threads; ++i) {
    // Threads start far apart, or they would read their keys from one another's
    // caches.
    readers->emplace_back(contender, workload.queries(task.hit_rate), task)
        .SkipWindows(i * kWindows / task.threads);
  }
  const auto lap = [readers] {
    if (readers->size() > 1) return ReadOnThreads(*readers);
    Reader& reader = readers->front();
    return TimeLap(reader.window_keys(), [&] { reader.ReadWindow(); });
  };
  return {.name = {},
          .lap = lap,
          .warm_up = [readers] { readers->front().WarmUp(); },
          .check = [readers] { return readers->back().CheckLastWindow(); }};
}

TimedCase HashCase(Contender& contender, Workload& workload, const Task& task) {
  const Filter& filter = FilterOf(contender);
  const HashFunction hash = HashOf(filter, filter.target());
  const KeyBatch pool = workload.queries(0).keys;
  const size_t batch_keys =
      std::min(task.batch_keys > 0 ? task.batch_keys : 1024, pool.size());
  Windows windows(pool, std::max(pool.size() / 8, batch_keys));
  std::vector<uint64_t> values(batch_keys);
  const auto lap = [hash, windows, values]() mutable {
    return TimeLap(windows.size(), [&] {
      InBatches(windows.Next(), values.size(),
                [&](KeyBatch batch, size_t) { hash(batch, values.data()); });
    });
  };
  const KeyBatch sample = pool.Slice(0, std::min<size_t>(batch_keys, 256));
  std::vector<uint64_t> expected(sample.size());
  HashOf(filter, Targets().back())(sample, expected.data());
  const auto check = [&contender, hash, sample, expected] {
    std::vector<uint64_t> computed(sample.size());
    hash(sample, computed.data());
    if (computed == expected) return absl::OkStatus();
    return WrongAnswers(contender, "hashes differently on another target");
  };
  return {.name = {}, .lap = lap, .check = check};
}

}  // namespace bloomlab
