#include "bloomlab/bench/read_floor.h"

#include <algorithm>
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

absl::StatusOr<double> TimeReadFloor(uint64_t num_bits,
                                     const TimingEffort& effort, Timer& timer) {
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(num_bits));
  const std::span<uint64_t> words = bits.words();
  std::fill(words.begin(), words.end(), 1);
  Workload workload(KeyGenerators().front(), 0, 1, num_bits);
  const std::span<const uint64_t> keys = workload.queries(0).keys.integers();

  const auto timed = [&](const char* name, auto read) {
    return TimedCase{.name = absl::StrFormat("floor/%s/m:%d", name, num_bits),
                     .lap = [=] { return read(words, keys); },
                     .warm_up = [=] { read(words, keys); },
                     .effort = effort};
  };
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<Speed> speeds,
                            timer.Run({timed("plain", ReadWords<0>),
                                       timed("prefetched", ReadWords<96>)}));
  return std::min(speeds[0].ns_per_key, speeds[1].ns_per_key);
}

}  // namespace bloomlab
