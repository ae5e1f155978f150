#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "bloomlab/bench/keys/key_source.h"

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

}  // namespace bloomlab
