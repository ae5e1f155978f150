// What lets a filter be timed at its real size from a small sample of its keys.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/bench/timing/contender.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

// A sample's keys, followed by altered copies of them that cost as much to
// hash. Asked again and again, the sample alone would touch so few of a large
// filter's lines that they would all stay in the cache.
class StretchedKeys final : public KeySource {
 public:
  // The sample must outlive this.
  explicit StretchedKeys(const KeySource& sample) : sample_(sample) {}

  std::string name() const override { return sample_.name(); }
  bool has_strings() const override { return sample_.has_strings(); }
  uint64_t capacity() const override { return uint64_t{1} << 32; }
  KeyBatch Get(uint64_t seed, uint64_t first, size_t count,
               KeyBuffer& buffer) const override;

 private:
  const KeySource& sample_;
};

// A filter that, when cleared, is as full as `num_other_keys` random keys would
// make it. That takes no longer than clearing it, where inserting them could
// take minutes.
ContenderFactory PrefilledFilter(const FilterOptions& options,
                                 uint64_t num_other_keys);

}  // namespace bloomlab
