// The distinct keys of a user's file, as a source for experiments.
//
// They are shuffled, so that members and non-members are alike even if the
// file is sorted. A seed picks the point of the shuffle at which the sequence
// starts. Of a large file a uniform sample is kept. Both shuffle and sample
// depend on the set of keys alone, and a smaller sample is part of a larger.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/key_census.h"
#include "bloomlab/bench/keys/files/key_reader.h"
#include "bloomlab/bench/keys/key_source.h"

namespace bloomlab {

inline constexpr uint64_t kDefaultSampleKeys = 2'000'000;

class FileKeys final : public KeySource {
 public:
  // Counts all the keys, and keeps at most `max_keys`, of at most `max_bytes`
  // together. A file without keys is an error.
  static absl::StatusOr<std::unique_ptr<FileKeys>> Read(
      KeyReader& reader, uint64_t max_keys = kDefaultSampleKeys,
      uint64_t max_bytes = UINT64_MAX);

  const KeySummary& summary() const { return summary_; }

  std::string name() const override { return summary_.name; }
  bool has_strings() const override { return keys_.integers.empty(); }
  uint64_t capacity() const override {
    return keys_.strings.size() + keys_.integers.size();
  }
  KeyBatch Get(uint64_t seed, uint64_t first, size_t count,
               KeyBuffer& buffer) const override;

 private:
  FileKeys() = default;

  KeySummary summary_;
  KeyBuffer keys_;
};

}  // namespace bloomlab
