#include "bloomlab/bench/read_floor.h"

#include <algorithm>
#include <memory>
#include <span>

#include "benchmark/benchmark.h"
#include "bloomlab/bench/key_generators.h"
#include "bloomlab/bench/workload.h"
#include "bloomlab/filters/bit_array.h"
#include "bloomlab/hashing/status.h"

namespace bloomlab {
namespace {

template <size_t kPrefetchKeys>
Lap ReadWords(std::span<const uint64_t> words, std::span<const uint64_t> keys) {
  const auto word_of = [words](uint64_t key) {
    return &words[((key >> 32) * words.size()) >> 32];
  };
  const size_t count = keys.size() - kPrefetchKeys;
  return TimeLap(count, [&] {
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) {
      if (kPrefetchKeys > 0)
        __builtin_prefetch(word_of(keys[i + kPrefetchKeys]));
      sum += *word_of(keys[i]);
    }
    benchmark::DoNotOptimize(sum);
  });
}

}  // namespace

absl::StatusOr<TimedCase> RandomReads(uint64_t num_bits, bool prefetch,
                                      const TimingEffort& effort) {
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray array, BitArray::Create(num_bits));
  const auto bits = std::make_shared<BitArray>(std::move(array));
  std::fill(bits->words().begin(), bits->words().end(), 1);
  const auto workload =
      std::make_shared<Workload>(KeyGenerators().front(), 0, 1, num_bits);
  const std::span<const uint64_t> keys = workload->queries(0).keys.integers();
  const auto read = prefetch ? ReadWords<96> : ReadWords<0>;
  const auto lap = [bits, workload, keys, read] {
    return read(bits->words(), keys);
  };
  const auto warm_up = [lap, num_bits] {
    for (uint64_t done = 0; done < NumWarmUpKeys(num_bits);) {
      done += lap().num_keys;
    }
  };
  return TimedCase{
      .name = absl::StrFormat("reads/%s/m:%d",
                              prefetch ? "prefetched" : "plain", num_bits),
      .lap = lap,
      .warm_up = warm_up,
      .effort = effort};
}

absl::StatusOr<double> TimeReadFloor(uint64_t num_bits,
                                     const TimingEffort& effort, Timer& timer) {
  std::vector<TimedCase> cases;
  for (const bool prefetch : {false, true}) {
    BLOOMLAB_ASSIGN_OR_RETURN(cases.emplace_back(),
                              RandomReads(num_bits, prefetch, effort));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Speed> speeds, timer.Run(cases));
  return std::min(speeds[0].ns_per_key, speeds[1].ns_per_key);
}

}  // namespace bloomlab
