// Every registered layout, hash and scheme, on every target of this machine,
// against the reference filter.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <set>
#include <vector>

#include "bloomlab/filters/filter.h"
#include "bloomlab/tests/filters/reference_filter.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

using BitLists = std::vector<std::vector<uint64_t>>;

// Nothing, one key, and each side of the vector and tile sizes.
constexpr size_t kBatchSizes[] = {0,  1,  2,  3,   7,   8,   9,   15,  16,
                                  17, 31, 33, 127, 128, 129, 255, 256, 257};

std::vector<Strategy> AllStrategies() {
  std::vector<Strategy> strategies;
  for (const Hash* hash : Hashes()) {
    for (const SchemeInfo& scheme : Schemes()) {
      const auto strategy = FindStrategy(hash->name, scheme.name);
      if (strategy.ok()) strategies.push_back(*strategy);
    }
  }
  return strategies;
}

// Calls use(batch, index of its first key) for batches of the given sizes in
// turn, and then for the rest of the keys.
template <class Use>
void InBatches(KeyBatch keys, std::span<const size_t> sizes, const Use& use) {
  size_t first = 0;
  for (const size_t size : sizes) {
    const KeyBatch batch = keys.Slice(first, size);
    use(batch, first);
    first += batch.size();
  }
  use(keys.Slice(first, keys.size()), first);
}

// What the reference filter makes of some keys, of which the first are members.
struct Expected {
  Expected(const Filter& like, KeyBatch keys, size_t num_members) {
    const ReferenceFilter reference(like.layout(), like.geometry(),
                                    like.strategy(), like.seed());
    for (size_t i = 0; i < keys.size(); ++i) {
      bits.push_back(reference.BitsOf(keys, i));
      if (i < num_members) ones.insert(bits[i].begin(), bits[i].end());
    }
    for (const auto& of_key : bits) {
      found.push_back(
          std::all_of(of_key.begin(), of_key.end(),
                      [this](uint64_t bit) { return ones.contains(bit); }));
    }
  }

  BitLists bits;
  std::set<uint64_t> ones;
  std::vector<bool> found;
};

void ExpectOnes(const Filter& filter, const std::set<uint64_t>& ones) {
  const std::span<const uint64_t> words = filter.words();
  ASSERT_TRUE(std::all_of(ones.begin(), ones.end(), [words](uint64_t bit) {
    return (words[bit / 64] >> (bit % 64) & 1) == 1;
  })) << "a bit is missing";
  size_t count = 0;
  for (const uint64_t word : words)
    count += word == 0 ? 0 : std::popcount(word);
  ASSERT_EQ(count, ones.size()) << "there are extra bits";
}

void ExpectAnswers(const Filter& filter, KeyBatch keys,
                   std::span<const size_t> sizes,
                   const std::vector<bool>& expected) {
  InBatches(keys, sizes, [&](KeyBatch batch, size_t first) {
    // Exactly as large as the batch, so that a sanitizer sees a stray write.
    const auto found = std::make_unique<bool[]>(batch.size());
    for (size_t i = 0; i < batch.size(); ++i) found[i] = !expected[first + i];
    filter.MayContain(batch, found.get());
    ASSERT_TRUE(std::equal(found.get(), found.get() + batch.size(),
                           expected.begin() + static_cast<ptrdiff_t>(first)))
        << "in a batch of " << batch.size();
  });
}

class Conformance : public testing::TestWithParam<const Layout*> {
 protected:
  // The valid K at or above `k`, and the valid M at or above `num_bits`.
  static FilterOptions Options(const Strategy& strategy, uint64_t num_bits,
                               int k) {
    const Layout& layout = *GetParam();
    k = std::min((k + layout.parameter_step - 1) / layout.parameter_step *
                     layout.parameter_step,
                 layout.max_parameter);
    const uint64_t step = layout.BitsStep(k);
    return {.num_bits = (num_bits + step - 1) / step * step,
            .k = k,
            .layout = layout.name,
            .hash = strategy.hash->name,
            .scheme = SchemeName(strategy.scheme),
            .seed = 0x1234567890abcdef + num_bits,
            .hash_bits = strategy.hash_bits};
  }

  // Inserts the first `num_members` keys and looks all up, on every target.
  static void Check(FilterOptions options, KeyBatch keys, size_t num_members,
                    std::span<const size_t> batch_sizes = {}) {
    const Expected expected(Filter::Create(options).value(), keys, num_members);
    for (const Target& target : Targets()) {
      options.target = target.name;
      Filter filter = Filter::Create(options).value();
      SCOPED_TRACE(filter.Describe() + " on " + target.name +
                   (keys.has_strings() ? ", strings" : ", integers"));
      ASSERT_EQ(filter.target().name, target.name);
      InBatches(keys.Slice(0, num_members), batch_sizes,
                [&](KeyBatch batch, size_t) { filter.Insert(batch); });
      ExpectOnes(filter, expected.ones);
      ExpectAnswers(filter, keys, batch_sizes, expected.found);
      ASSERT_EQ(filter.BitsOf(keys), expected.bits);
    }
  }

  // One strategy for each way in which the kernels get their draws.
  static std::vector<Strategy> EachSource() {
    return {*FindStrategy("xxh3"),
            *FindStrategy("foldmul"),
            *FindStrategy("aes"),
            *FindStrategy("xxh64"),
            *FindStrategy("xxh3", "seeded"),
            *FindStrategy("xxh3", "enhanced"),
            *FindStrategy("division")};
  }
};

TEST_P(Conformance, EveryStrategyWritesTheReferenceBits) {
  const TestKeys keys(300);
  for (const Strategy& strategy : AllStrategies()) {
    // Full enough that non-members are both found and not found.
    Check(Options(strategy, 1000, 6), keys.integers(), 200);
    Check(Options(strategy, 1000, 6), keys.strings(), 200);
  }
}

TEST_P(Conformance, BatchesOfAnySize) {
  const TestKeys keys(2400);
  constexpr size_t kLongBatches[] = {1023, 1025};
  for (const Strategy& strategy : EachSource()) {
    Check(Options(strategy, 8000, 8), keys.integers(), 1400, kBatchSizes);
    Check(Options(strategy, 8000, 8), keys.strings(), 1400, kBatchSizes);
    Check(Options(strategy, 8000, 8), keys.integers(), 2100, kLongBatches);
  }
}

TEST_P(Conformance, KeysOfOneBatchThatCollide) {
  const TestKeys keys(150);
  std::vector<uint64_t> repeats;
  for (size_t i = 0; i < keys.integers().size(); ++i) {
    repeats.push_back(keys.integers().integers()[i / 3]);
  }
  for (const Strategy& strategy : EachSource()) {
    // One block, or one word, and so few keys that it is not yet full.
    for (const size_t num_members : {8, 17, 40}) {
      Check(Options(strategy, 64, 1), keys.integers(), num_members);
    }
    Check(Options(strategy, 2000, 8), repeats, 100);
  }
}

TEST_P(Conformance, EveryKAndTinyFilters) {
  const TestKeys keys(40);
  for (const Strategy& strategy : EachSource()) {
    for (const int k : {1, 2, 3, 4, 5, 7, 9, 10, 16, 17, 24, 33, kMaxK}) {
      Check(Options(strategy, 1500, k), keys.integers(), 20);
    }
    for (const uint64_t num_bits : {1, 8, 63}) {
      Check(Options(strategy, num_bits, 1), keys.integers(), 2);
      Check(Options(strategy, num_bits, 20), keys.strings(), 1);
    }
  }
}

TEST_P(Conformance, TruncatedHashes) {
  const TestKeys keys(100);
  for (Strategy strategy : EachSource()) {
    for (const int hash_bits : {1, 12, 32, 63}) {
      strategy.hash_bits = hash_bits;
      Check(Options(strategy, 70'000, 4), keys.integers(), 50);
    }
  }
}

TEST_P(Conformance, FiltersLargeEnoughToPrefetch) {
  const TestKeys keys(1300);
  for (const Strategy& strategy : EachSource()) {
    Check(Options(strategy, 2'000'003, 8), keys.integers(), 700);
    Check(Options(strategy, 30'000'003, 8), keys.integers(), 700);
    Check(Options(strategy, 30'000'003, 8), keys.strings(), 700, kBatchSizes);
  }
  // Past the ranges that the top half of a hash serves.
  Check(Options(*FindStrategy("xxh3"), 140'000'003, 2), keys.integers(), 1100);
}

// Only the pages that the few keys touch take memory.
TEST_P(Conformance, MoreBitsThan32BitsCanNumber) {
  const TestKeys keys(9);
  for (const Strategy& strategy : EachSource()) {
    FilterOptions options = Options(strategy, (uint64_t{3} << 32) + 12'345, 2);
    const Expected expected(Filter::Create(options).value(), keys.integers(),
                            8);
    ASSERT_GT(*expected.ones.rbegin(), uint64_t{1} << 32);
    for (const Target& target : Targets()) {
      options.target = target.name;
      Filter filter = Filter::Create(options).value();
      SCOPED_TRACE(filter.Describe() + " on " + target.name);
      ASSERT_EQ(filter.BitsOf(keys.integers()), expected.bits);
      filter.Insert(keys.integers().Slice(0, 8));
      for (const uint64_t bit : expected.ones) {
        ASSERT_EQ(filter.words()[bit / 64] >> (bit % 64) & 1, 1U);
      }
      ExpectAnswers(filter, keys.integers(), {}, expected.found);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, Conformance, testing::ValuesIn(Layouts()),
                         [](const auto& info) {
                           return std::string(info.param->name);
                         });

}  // namespace
}  // namespace bloomlab
