// The built-in key sources and their registry. docs/keys.md gives each form.
//
//   const KeyGenerator* words = *FindKeyGenerator("words");
//   KeyBuffer buffer;
//   KeyBatch members = words->Get(seed, /*first=*/0, /*count=*/1000, buffer);
//
// Each is a one-to-one function of a counter, so its keys are distinct by
// construction, and none shares a mixer with a hash under test.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"

namespace bloomlab {

class KeyGenerator final : public KeySource {
 public:
  using Generate = KeyBatch(uint64_t seed, uint64_t first, size_t count,
                            KeyBuffer& buffer);

  struct Traits {
    const char* name;
    const char* summary;  // One line, for `bloomlab list`.
    Generate* generate;
    uint64_t capacity;
    size_t max_string_bytes = 0;  // 0 for integers.
  };

  explicit KeyGenerator(const Traits& traits) : traits_(traits) {}

  std::string name() const override { return traits_.name; }
  std::string summary() const { return traits_.summary; }
  bool has_strings() const override { return traits_.max_string_bytes > 0; }
  uint64_t capacity() const override { return traits_.capacity; }

  // At most this much of a KeyBuffer goes to each key.
  size_t buffer_bytes_per_key() const {
    return has_strings() ? traits_.max_string_bytes + sizeof(std::string_view)
                         : sizeof(uint64_t);
  }

  KeyBatch Get(uint64_t seed, uint64_t first, size_t count,
               KeyBuffer& buffer) const override {
    return traits_.generate(seed, first, count, buffer);
  }

 private:
  Traits traits_;
};

// The default, `random`, comes first.
const std::vector<KeyGenerator>& KeyGenerators();
absl::StatusOr<const KeyGenerator*> FindKeyGenerator(std::string_view name);

}  // namespace bloomlab
