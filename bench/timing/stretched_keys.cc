#include "bloomlab/bench/timing/stretched_keys.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "bloomlab/hashing/strategy.h"

namespace bloomlab {

KeyBatch StretchedKeys::Get(uint64_t seed, uint64_t first, size_t count,
                            KeyBuffer& buffer) const {
  const uint64_t size = sample_.capacity();
  if (first + count <= size) return sample_.Get(seed, first, count, buffer);
  KeyBuffer scratch;
  const auto original = [&](uint64_t i) {
    return sample_.Get(seed, i % size, 1, scratch);
  };
  if (!has_strings()) {
    buffer.integers.clear();
    for (uint64_t i = first; i < first + count; ++i) {
      buffer.integers.push_back(original(i).integers()[0] ^
                                (i < size ? 0 : DeriveSeed(seed, i)));
    }
    return buffer.integers;
  }
  // A copy starts with its own number in place of its first four bytes. It gets
  // a fifth if that is all, since any four bytes may be a key of the sample.
  std::vector<size_t> starts = {0};
  buffer.bytes.clear();
  for (uint64_t i = first; i < first + count; ++i) {
    const std::string_view key = original(i).strings()[0];
    const size_t width = key.size() <= 4 ? 5 : 4;
    const std::string_view number = BytesOf(i).substr(0, i < size ? 0 : width);
    buffer.bytes += number;
    buffer.bytes += key.substr(std::min(number.size(), key.size()));
    starts.push_back(buffer.bytes.size());
  }
  buffer.strings.resize(count);
  for (size_t i = 0; i < count; ++i) {
    buffer.strings[i] = {&buffer.bytes[starts[i]], starts[i + 1] - starts[i]};
  }
  return buffer.strings;
}

}  // namespace bloomlab
