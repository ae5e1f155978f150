#include "bloomlab/bench/timing/read_floor.h"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "benchmark/benchmark.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/timing/workload.h"
#include "bloomlab/filters/internal/bit_array.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Reads word `index_of(i)` for each i, prefetching that of i + kAhead.
template <size_t kAhead, class IndexOf>
Lap ReadWords(const uint64_t* words, size_t count, IndexOf index_of) {
  return TimeLap(count - kAhead, [&] {
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count - kAhead; ++i) {
      if (kAhead > 0) __builtin_prefetch(words + index_of(i + kAhead));
      sum += words[index_of(i)];
    }
    benchmark::DoNotOptimize(sum);
  });
}

class RandomWords {
 public:
  RandomWords(BitArray bits, uint64_t num_bits)
      : bits_(std::move(bits)),
        workload_(KeyGenerators().front(), 0, 1, num_bits),
        keys_(workload_.queries(0).keys.integers()) {
    std::ranges::fill(bits_.words(), 1);
    for (const uint64_t key : keys_) indices_.push_back(IndexOf(key));
    indices_.resize(keys_.size() + kStreamAhead);
  }

  // As a filter would, computing each index from its key.
  Lap ReadByKeys() const {
    return ReadWords<96>(bits_.words().data(), keys_.size(),
                         [this](size_t i) { return IndexOf(keys_[i]); });
  }

  Lap ReadByIndices() const {
    return ReadWords<0>(bits_.words().data(), keys_.size(),
                        [this](size_t i) { return indices_[i]; });
  }

  Lap PrefetchByIndices() const {
    return ReadWords<128>(bits_.words().data(), keys_.size(), [this](size_t i) {
      if (i % 8 == 0) __builtin_prefetch(&indices_[i + kStreamAhead]);
      return indices_[i];
    });
  }

 private:
  static constexpr size_t kStreamAhead = 512;

  uint32_t IndexOf(uint64_t key) const {
    return ((key >> 32) * bits_.words().size()) >> 32;
  }

  BitArray bits_;
  Workload workload_;
  std::span<const uint64_t> keys_;
  std::vector<uint32_t> indices_;
};

TimedCase CaseOf(const char* name, const std::function<Lap()>& lap,
                 uint64_t num_bits, const TimingEffort& effort) {
  const auto warm_up = [lap, num_bits] {
    for (uint64_t done = 0; done < NumWarmUpKeys(num_bits);) {
      done += lap().num_keys;
    }
  };
  return {.name = absl::StrFormat("reads/%s/m:%d", name, num_bits),
          .lap = lap,
          .warm_up = warm_up,
          .effort = effort};
}

}  // namespace

absl::StatusOr<TimedCase> RandomReads(uint64_t num_bits,
                                      const TimingEffort& effort) {
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(num_bits));
  const auto words = std::make_shared<RandomWords>(std::move(bits), num_bits);
  return CaseOf(
      "keys", [words] { return words->ReadByKeys(); }, num_bits, effort);
}

absl::StatusOr<double> TimeReadFloor(uint64_t num_bits,
                                     const TimingEffort& effort, Timer& timer) {
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(num_bits));
  const RandomWords words(std::move(bits), num_bits);
  const auto plain = [&] { return words.ReadByIndices(); };
  const auto prefetched = [&] { return words.PrefetchByIndices(); };
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::vector<Speed> speeds,
      timer.Run({CaseOf("indices", plain, num_bits, effort),
                 CaseOf("prefetched", prefetched, num_bits, effort)}));
  return std::min(speeds[0].ns_per_key, speeds[1].ns_per_key);
}

}  // namespace bloomlab
