#include "bloomlab/filters/bloom/bulk_insert.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "bloomlab/filters/internal/bit_array.h"

namespace bloomlab {
namespace {

constexpr size_t kWordsPerLine = 8;
constexpr size_t kBeyondCachesBytes = size_t{64} << 20;

// Those that taskset or a batch scheduler has left to this process.
size_t UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0
             ? CPU_COUNT(&cores)
             : std::thread::hardware_concurrency();
}

struct Job {
  const Kernels& kernels;
  const Draws& draws;
  AnyKeys keys;
  std::span<uint64_t> words;
  size_t num_threads;

  // Calls work(thread, its share of the keys) on each thread, and waits.
  void InShares(const std::function<void(size_t, AnyKeys)>& work) const {
    const size_t share = (keys.size() + num_threads - 1) / num_threads;
    std::vector<std::jthread> others;
    for (size_t t = 1; t < num_threads; ++t) {
      others.emplace_back(work, t, keys.Slice(t * share, share));
    }
    work(0, keys.Slice(0, share));
  }

  void InsertInto(std::span<uint64_t> filter, const AnyKeys& some) const {
    some.ForEachBatch(draws, [&](KeyBatch batch) {
      kernels.insert(draws, batch, filter.data());
    });
  }
};

// Under `remix` a key's block rises with its hash, so the hash's top bits name
// a region of the filter. Hashes wait in a bucket for each region and go in
// together: a cache line is then fetched once for several keys, not for each.
class Regions {
 public:
  static constexpr int kBits = 7;
  static constexpr size_t kCount = size_t{1} << kBits;

  explicit Regions(const Job& job)
      : job_(job), of_hashes_(job.draws.ranges(), job.draws.target()) {}

  // Thread-safe, given scratch of its own.
  void Insert(const AnyKeys& all_keys, std::span<uint64_t> scratch) {
    // An odd number of lines, or all buckets would compete for one cache set.
    const size_t capacity =
        ((scratch.size() / kCount / kWordsPerLine - 2) | 1) * kWordsPerLine;
    const auto bucket = [&](size_t region) {
      return scratch.data() + region * capacity;
    };
    std::array<uint64_t*, kCount + 1> starts{};
    for (size_t region = 0; region <= kCount; ++region)
      starts[region] = bucket(region);
    std::array<uint64_t*, kCount + 1> ends = starts;

    std::array<uint64_t, 1024> buffer{};
    all_keys.ForEachBatch(job_.draws, [&](KeyBatch keys) {
      for (size_t first = 0; first < keys.size(); first += buffer.size()) {
        const std::span<const uint64_t> hashes =
            HashesOf(keys.Slice(first, buffer.size()), buffer.data());
        // Fetching the next keys meanwhile saves a quarter of the time.
        const KeyBatch next = keys.Slice(
            std::min(first + buffer.size(), keys.size() - hashes.size()),
            hashes.size());
        const uint64_t* ahead =
            next.has_strings() ? hashes.data() : next.integers().data();
        for (const uint64_t hash : hashes) {
          __builtin_prefetch(ahead++);
          const size_t region = hash >> (64 - kBits);
          uint64_t* end = ends[region];
          *end++ = hash;
          __builtin_prefetch(end + kWordsPerLine);
          if (end == starts[region + 1]) [[unlikely]] {
            Flush(region, {starts[region], end});
            end = starts[region];
          }
          ends[region] = end;
        }
      }
    });
    for (size_t region = 0; region < kCount; ++region)
      Flush(region, {starts[region], ends[region]});
  }

 private:
  std::span<const uint64_t> HashesOf(KeyBatch keys, uint64_t* buffer) const {
    if (job_.draws.of_hashes()) return keys.integers();
    job_.draws.hash()(keys, buffer);
    return {buffer, keys.size()};
  }

  void Flush(size_t region, std::span<const uint64_t> hashes) {
    // A block can straddle the border between two regions.
    const std::scoped_lock lock(borders_[region], borders_[region + 1]);
    job_.kernels.insert(of_hashes_, hashes, job_.words.data());
  }

  const Job& job_;
  Draws of_hashes_;
  std::array<std::mutex, kCount + 1> borders_;
};

// These return false where they do not apply, do not pay or find no memory.

bool InsertByRegions(const Job& job) {
  if (job.draws.strategy().scheme != Scheme::kRemix ||
      job.draws.ranges().blocks == 0 ||
      job.words.size_bytes() < kBeyondCachesBytes) {
    return false;
  }
  const size_t num_items = std::min(
      {job.keys.size(), job.words.size(), kMaxScratchBytes / sizeof(uint64_t)});
  const size_t each = num_items / job.num_threads;
  // On one thread it pays from two keys per line. Several also avoid atomics.
  const size_t least = job.num_threads == 1
                           ? 2 * job.words.size() / kWordsPerLine
                           : kMinBulkKeys;
  if (each < least) return false;
  absl::StatusOr<BitArray> scratch = BitArray::Create(64 * num_items);
  if (!scratch.ok()) return false;
  Regions regions(job);
  job.InShares([&](size_t thread, const AnyKeys& share) {
    regions.Insert(share, scratch->words().subspan(thread * each, each));
  });
  return true;
}

// Each further thread fills a filter of its own, and they are ORed at the end.
bool InsertIntoCopies(const Job& job) {
  if ((job.num_threads - 1) * job.words.size_bytes() > kMaxScratchBytes)
    return false;
  std::vector<BitArray> copies;
  while (copies.size() + 1 < job.num_threads) {
    absl::StatusOr<BitArray> copy = BitArray::Create(64 * job.words.size());
    if (!copy.ok()) return false;
    copies.push_back(*std::move(copy));
  }
  job.InShares([&](size_t thread, const AnyKeys& share) {
    job.InsertInto(thread == 0 ? job.words : copies[thread - 1].words(), share);
  });
  for (const BitArray& copy : copies) {
    std::transform(job.words.begin(), job.words.end(), copy.words().begin(),
                   job.words.begin(), std::bit_or<>());
  }
  return true;
}

}  // namespace

void BulkInsert(const Kernels& kernels, const Draws& draws, const AnyKeys& keys,
                std::span<uint64_t> words, int num_threads) {
  const size_t wanted = num_threads > 0 ? num_threads : UsableCores();
  const Job job = {
      kernels, draws, keys, words,
      std::max<size_t>(1, std::min(wanted, keys.size() / kMinBulkKeys))};
  if (InsertByRegions(job)) return;
  if (job.num_threads == 1) return job.InsertInto(words, keys);
  if (InsertIntoCopies(job)) return;
  job.InShares([&](size_t /*thread*/, const AnyKeys& share) {
    InsertAtomically(kernels, draws, share, words.data());
  });
}

void InsertAtomically(const Kernels& kernels, const Draws& draws,
                      const AnyKeys& keys, uint64_t* words) {
  keys.ForEachBatch(draws, [&](KeyBatch batch) {
    kernels.visit(draws, batch, words,
                  [words](size_t /*key*/, uint64_t word, uint64_t mask) {
                    __atomic_fetch_or(words + word, mask, __ATOMIC_RELAXED);
                  });
  });
}

}  // namespace bloomlab
