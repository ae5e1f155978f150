// bloomlab's Filter as a contender.

#pragma once

#include <cstdint>

#include "bloomlab/bench/timing/contender.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

// With kHashes the keys must be random integers, which stand for ready-made
// hashes: the layout is timed alone, and its hash is named "none".
enum class Input : uint8_t { kKeys, kHashes };

class FilterContender : public Contender {
 public:
  // The factory's size replaces options.num_bits.
  static ContenderFactory Factory(const FilterOptions& options,
                                  Input input = Input::kKeys);

  FilterContender(Filter filter, Input input);

  Filter& filter() { return filter_; }

  double ModelFpr(uint64_t num_keys) const override;
  void Clear() override { filter_.Clear(); }
  void Insert(KeyBatch keys, Api api) override;
  void Lookup(KeyBatch keys, Api api, bool* found) const override;
  bool FollowsItsHash(KeyBatch absent_keys) override;

 private:
  Filter filter_;
  Input input_;
};

}  // namespace bloomlab
