// Parquet export and import against Arrow's own filter.

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <gtest/gtest.h>
#include <parquet/bloom_filter.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "bloomlab/filters/parquet.h"

namespace bloomlab {
namespace {

constexpr size_t kKeys = 1'000'000;
constexpr uint32_t kBytes = 2 << 20;

// Arrow takes each key as an ArrowKey.
template <class ArrowKey, class Key>
void ExpectTheSameBytes(const std::vector<Key>& keys) {
  parquet::BlockSplitBloomFilter theirs;
  theirs.Init(kBytes);
  for (const Key& key : keys) {
    theirs.InsertHash(theirs.Hash(static_cast<ArrowKey>(key)));
  }
  const auto sink = *arrow::io::BufferOutputStream::Create();
  theirs.WriteTo(sink.get());
  const std::string their_bytes = (*sink->Finish())->ToString();

  Filter ours = *Filter::Create(ParquetOptions(kBytes));
  ours.Insert(keys);
  EXPECT_TRUE(*ExportParquet(ours) == their_bytes);

  std::istringstream in(their_bytes);
  EXPECT_TRUE(std::ranges::equal(ImportParquet(in)->words(), ours.words()));
}

TEST(Arrow, AMillionIntegers) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> keys(kKeys);
  for (uint64_t& key : keys) key = random();
  ExpectTheSameBytes<int64_t>(keys);
}

TEST(Arrow, AMillionStrings) {
  std::mt19937_64 random(2);
  std::vector<std::string> keys(kKeys);
  for (std::string& key : keys) {
    key.resize(random() % 80);
    for (char& byte : key) byte = static_cast<char>(random());
  }
  ExpectTheSameBytes<std::string_view>(keys);
}

}  // namespace
}  // namespace bloomlab
