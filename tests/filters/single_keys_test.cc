// Insert-if-new and groups of filters, against plain calls.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <random>
#include <ranges>
#include <vector>

#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/filter_group.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

constexpr size_t kKeys = 2500;

// Small filters, so that false positives decide many answers.
std::vector<FilterOptions> ManyKinds() {
  std::vector<FilterOptions> kinds;
  for (const Layout* layout : Layouts()) {
    for (const auto& [hash, scheme] : {std::pair("aes", "remix"),
                                       {"murmur3", "remix"},
                                       {"xxh3", "double"}}) {
      kinds.push_back({.num_bits = 8192,
                       .k = 8,
                       .layout = layout->name,
                       .hash = hash,
                       .scheme = scheme});
    }
  }
  for (const Target& target : Targets()) {
    for (const int k : {8, 16})
      kinds.push_back({.num_bits = 8192, .k = k, .target = target.name});
  }
  return kinds;
}

template <class Keys>
void ExpectNewAsSingleCallsSay(const Keys& distinct) {
  std::mt19937 random(1);
  std::vector<std::ranges::range_value_t<Keys>> keys;
  for (size_t i = 0; i < kKeys; ++i)
    keys.push_back(distinct[random() % (i / 2 + 1)]);
  for (const FilterOptions& options : ManyKinds()) {
    std::array filters = {Filter::Create(options).value(),
                          Filter::Create(options).value(),
                          Filter::Create(options).value()};
    auto& [plain, singly, batched] = filters;
    SCOPED_TRACE(plain.Describe());
    std::array<bool, kKeys> is_new = {};
    ASSERT_TRUE(batched.InsertIfNew(keys, is_new).ok());
    for (size_t i = 0; i < kKeys; ++i) {
      const bool expected = !plain.MayContain(keys[i]);
      plain.Insert(keys[i]);
      ASSERT_EQ(singly.InsertIfNew(keys[i]), expected);
      ASSERT_EQ(is_new[i], expected);
    }
    EXPECT_TRUE(std::ranges::equal(singly.words(), plain.words()));
    EXPECT_TRUE(std::ranges::equal(batched.words(), plain.words()));
  }
}

TEST(InsertIfNew, AnswersRepeatsAsSingleCallsWould) {
  const TestKeys keys(kKeys);
  ExpectNewAsSingleCallsSay(keys.integers().integers());
  ExpectNewAsSingleCallsSay(keys.texts());
}

TEST(FilterGroup, AnswersAsEachFilterDoes) {
  const TestKeys keys(200);
  std::deque<Filter> filters;
  for (FilterOptions options : ManyKinds()) {
    // Three that share a hash, and one that must not.
    for (const uint64_t seed : {1, 1, 1, 2}) {
      options.seed = seed;
      *options.num_bits += 512;
      Filter& filter = filters.emplace_back(Filter::Create(options).value());
      filter.Insert(keys.integers().Slice(filters.size(), 50));
      filter.Insert(keys.strings().Slice(filters.size(), 50));
    }
  }
  std::vector<const Filter*> pointers;
  for (const Filter& filter : filters) pointers.push_back(&filter);
  const FilterGroup group(pointers);
  std::array<bool, 200> room = {};
  const auto found = std::span(room).first(filters.size());
  const auto check = [&](auto key) {
    ASSERT_TRUE(group.MayContain(key, found).ok());
    for (size_t i = 0; i < filters.size(); ++i)
      ASSERT_EQ(found[i], filters[i].MayContain(key)) << filters[i].Describe();
  };
  keys.integers().ForEach(check);
  keys.strings().ForEach(check);
  EXPECT_FALSE(group.MayContain("apple", room).ok());
}

}  // namespace
}  // namespace bloomlab
