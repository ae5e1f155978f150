#include "bloomlab/bench/timing/stand_ins.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/timing/filter_contender.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A small filter of the same layout, K and load, whose bits can be repeated to
// fill a large one.
absl::StatusOr<Filter> MakePattern(const Filter& filter, uint64_t num_keys) {
  const uint64_t num_bits = uint64_t{512} * 1024 * filter.k();
  BLOOMLAB_ASSIGN_OR_RETURN(Filter pattern,
                            Filter::Create({.num_bits = num_bits,
                                            .k = filter.k(),
                                            .layout = filter.layout().name}));
  const double load =
      static_cast<double>(num_keys) / static_cast<double>(filter.num_bits());
  const auto count = static_cast<size_t>(load * static_cast<double>(num_bits));
  KeyBuffer buffer;
  pattern.Insert(KeyGenerators().front().Get(0, 0, count, buffer));
  return pattern;
}

class PrefilledContender final : public FilterContender {
 public:
  PrefilledContender(Filter filter, Filter pattern, uint64_t num_other_keys)
      : FilterContender(std::move(filter), Input::kKeys),
        pattern_(std::move(pattern)),
        num_other_keys_(num_other_keys) {}

  double ModelFpr(uint64_t num_keys) const override {
    return FilterContender::ModelFpr(num_keys + num_other_keys_);
  }

  void Clear() override {
    const std::span<const uint64_t> pattern = pattern_.words();
    const std::span<uint64_t> words = filter().mutable_words();
    // A last, partial word stays empty: the bits past M must.
    const size_t whole = filter().num_bits() / 64;
    for (size_t i = 0; i < whole; i += pattern.size()) {
      std::copy_n(pattern.data(), std::min(pattern.size(), whole - i),
                  &words[i]);
    }
    for (uint64_t& word : words.subspan(whole)) word = 0;
  }

 private:
  Filter pattern_;
  uint64_t num_other_keys_;
};

}  // namespace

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
  // A copy starts with its own number in place of its first four bytes.
  std::vector<size_t> starts = {0};
  buffer.bytes.clear();
  for (uint64_t i = first; i < first + count; ++i) {
    const std::string_view key = original(i).strings()[0];
    const std::string_view number = BytesOf(i).substr(0, i < size ? 0 : 4);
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

ContenderFactory PrefilledFilter(const FilterOptions& options,
                                 uint64_t num_other_keys) {
  if (num_other_keys == 0) return FilterContender::Factory(options);
  return [options, num_other_keys](
             uint64_t num_bits) -> absl::StatusOr<std::unique_ptr<Contender>> {
    FilterOptions sized = options;
    sized.num_bits = num_bits;
    BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, Filter::Create(sized));
    BLOOMLAB_ASSIGN_OR_RETURN(Filter pattern,
                              MakePattern(filter, num_other_keys));
    return std::make_unique<PrefilledContender>(
        std::move(filter), std::move(pattern), num_other_keys);
  };
}

}  // namespace bloomlab
