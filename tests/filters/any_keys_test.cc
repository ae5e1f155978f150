// What Filter's calls accept as keys, and what does not compile.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/typed_filter.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

using Typed = TypedFilter<typed::Split512, 8>;

template <class Any, class Key>
constexpr bool kTakes = requires(Any filter, Key key) {
  filter.Insert(key);
} || requires(Any filter, Key key) { filter.MayContain(key); };

template <class... Key>
constexpr bool kNoFilterTakes =
    (... && (!kTakes<Filter, Key> && !kTakes<Typed, Key>));

static_assert(kTakes<Filter, int> && kTakes<Typed, int> &&
              kTakes<Filter, std::string> && kTakes<Typed, const char*>);
static_assert(kNoFilterTakes<float, double, long double, __int128>);
static_assert(kNoFilterTakes<std::vector<double>, std::vector<uint8_t>,
                             std::u16string, std::nullptr_t>);

template <class Any>
constexpr bool kLooksUpTwoAsOne =
    requires(Any filter) { filter.MayContain({"apple", "pear"}); };
template <class Any>
constexpr bool kInsertsAList =
    requires(Any filter) { filter.Insert({"apple", "pear"}); };
static_assert(!kLooksUpTwoAsOne<Filter> && !kLooksUpTwoAsOne<Typed> &&
              !kInsertsAList<Typed>);

Filter Empty() {
  return Filter::Create({.num_keys = 200'000, .fpr = 0.01}).value();
}

TEST(AnyKeys, ABracedListIsSeveralKeys) {
  Filter filter = Empty();
  filter.Insert({"apple", "pear"});
  filter.Insert({1, 2, 3});
  EXPECT_TRUE(filter.MayContain("apple") && filter.MayContain("pear"));
  EXPECT_EQ(filter.CountMayContain({"apple", "plum", "pear"}), 2U);
  EXPECT_EQ(filter.CountMayContain({1, 2, 3, 4}), 3U);
}

// Every batch call must do what single calls do, with half the keys inserted.
template <class Range>
void ExpectAsOneByOne(const Range& keys) {
  const Range members(keys.begin(), keys.begin() + keys.size() / 2);
  Filter expected = Empty();
  for (const auto& key : members) expected.Insert(key);
  std::array built = {Empty(), Empty(), Empty()};
  built[0].Insert(members);
  built[1].InsertParallel(members, 2);
  built[2].InsertConcurrent(members);
  for (const Filter& filter : built)
    EXPECT_TRUE(std::ranges::equal(filter.words(), expected.words()));

  std::vector<bool> answers;
  for (const auto& key : keys) answers.push_back(expected.MayContain(key));
  const auto storage = std::make_unique<bool[]>(2 * keys.size());
  const std::span plain(storage.get(), keys.size());
  const std::span atomic(storage.get() + keys.size(), keys.size());
  EXPECT_TRUE(expected.MayContain(keys, plain).ok());
  EXPECT_TRUE(expected.MayContainConcurrent(keys, atomic).ok());
  EXPECT_TRUE(std::ranges::equal(plain, answers));
  EXPECT_TRUE(std::ranges::equal(atomic, answers));
  EXPECT_EQ(expected.CountMayContain(keys), std::ranges::count(answers, true));
}

TEST(AnyKeys, EveryBatchCallTakesEveryRange) {
  const auto numbers = std::views::iota(-5'000, 5'000);
  ExpectAsOneByOne(std::ranges::to<std::vector<int64_t>>(numbers));
  ExpectAsOneByOne(std::ranges::to<std::vector<long long>>(numbers));
  ExpectAsOneByOne(std::ranges::to<std::vector<int16_t>>(numbers));
  ExpectAsOneByOne(std::ranges::to<std::deque<uint32_t>>(numbers));
  ExpectAsOneByOne(TestKeys(10'000).texts());
  ExpectAsOneByOne(std::vector<const char*>{"a", "b", "c", "d"});
}

// Above 3 MiB, a kernel of its own hashes the strings.
TEST(AnyKeys, StringsGiveTheSameBitsInEveryForm) {
  const TestKeys keys(5003);
  std::string bytes = "skipped";
  std::vector<int32_t> offsets = {7};
  for (const std::string& key : keys.texts())
    offsets.push_back(static_cast<int32_t>(bytes.append(key).size()));
  const PackedStrings packed(offsets, bytes.data());
  for (const Target& target : Targets()) {
    for (const uint64_t num_bits : {1 << 16, 1 << 25}) {
      const FilterOptions options = {
          .num_bits = num_bits, .k = 8, .target = target.name};
      Filter expected = Filter::Create(options).value();
      for (const std::string& key : keys.texts()) expected.Insert(key);
      for (const AnyKeys& form :
           {AnyKeys(keys.strings()), AnyKeys(keys.texts()), AnyKeys(packed)}) {
        Filter filter = Filter::Create(options).value();
        filter.Insert(form.Slice(0, 9));
        filter.Insert(form.Slice(9, form.size()));
        EXPECT_TRUE(std::ranges::equal(filter.words(), expected.words()));
        EXPECT_EQ(filter.CountMayContain(form), form.size()) << target.name;
      }
    }
  }
}

TEST(AnyKeys, ThreadsShareARangeThatNeedsConverting) {
  ExpectAsOneByOne(std::ranges::to<std::vector>(std::views::iota(0, 270'000)));
}

TEST(AnyKeys, AnswersMustFitTheirSpan) {
  std::array<bool, 3> found = {true, true, true};
  const std::vector<uint64_t> keys = Integers(0, 4);
  EXPECT_FALSE(Empty().MayContain(keys, found).ok());
  EXPECT_FALSE(Empty().MayContainConcurrent(keys, found).ok());
  EXPECT_FALSE(Empty().MayContainHashes(keys, found).ok());
  EXPECT_EQ(std::ranges::count(found, true), 3);
}

}  // namespace
}  // namespace bloomlab
