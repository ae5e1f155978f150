#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "bloomlab/bench/keys/files/file_keys.h"
#include "bloomlab/bench/keys/files/fingerprint_set.h"
#include "bloomlab/bench/keys/files/key_census.h"
#include "bloomlab/bench/keys/files/key_reader.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/hashing/internal/status.h"
#include "gtest/gtest.h"

namespace bloomlab {
namespace {

using Keys = std::vector<std::string>;
using std::string_literals::operator""s;

// Stands for --key-type binary.
constexpr KeyKind kRaw = KeyKind::kUnknown;

void Append(KeyBatch batch, Keys& keys) {
  for (size_t i = 0; i < batch.size(); ++i) {
    keys.push_back(batch.has_strings() ? std::string(batch.strings()[i])
                                       : std::to_string(batch.integers()[i]));
  }
}

absl::StatusOr<Keys> ReadAll(KeyReader& reader) {
  Keys keys;
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch batch) {
    Append(batch, keys);
    return absl::OkStatus();
  }));
  return keys;
}

Keys Get(const KeySource& source, uint64_t seed, uint64_t first, size_t count) {
  KeyBuffer buffer;
  Keys keys;
  Append(source.Get(seed, first, count, buffer), keys);
  return keys;
}

std::string Numbers(int count, const std::string& line_end = "\n") {
  std::string text;
  for (int i = 0; i < count; ++i) text += std::to_string(i) + line_end;
  return text;
}

class KeyFileTest : public testing::Test {
 protected:
  ~KeyFileTest() override { std::filesystem::remove(path_); }

  KeyReader Open(const std::string& bytes, std::optional<KeyKind> type = {}) {
    std::ofstream(path_, std::ios::binary) << bytes;
    if (type == kRaw) {
      return {InputFile::Open(path_, /*may_be_raw=*/true).value(),
              {.form = KeyFormat::kRaw, .kind = KeyKind::kIntegers}};
    }
    return {InputFile::Open(path_).value(),
            {.kind = type.value_or(KeyKind::kStrings),
             .kind_is_stated = type.has_value()}};
  }

  Keys Read(const std::string& bytes, std::optional<KeyKind> type = {}) {
    KeyReader reader = Open(bytes, type);
    return ReadAll(reader).value();
  }

  std::unique_ptr<FileKeys> Sample(const std::string& bytes,
                                   uint64_t max_keys = kDefaultSampleKeys) {
    KeyReader reader = Open(bytes);
    return FileKeys::Read(reader, max_keys).value();
  }

  void ExpectRefused(const std::string& bytes, std::optional<KeyKind> type,
                     const std::string& cause) {
    KeyReader reader = Open(bytes, type);
    const std::string message(FileKeys::Read(reader).status().message());
    EXPECT_NE(message.find(cause), std::string::npos) << message;
  }

  std::string Gzip(const std::string& bytes) {
    gzFile file = gzopen(path_.c_str(), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
    std::ifstream packed(path_, std::ios::binary);
    return {std::istreambuf_iterator<char>(packed), {}};
  }

 private:
  std::string path_ = testing::TempDir() + "keys-" + std::to_string(getpid());
};

TEST_F(KeyFileTest, SavedFormsGiveTheSameKeys) {
  const Keys expected = {"Ab", " a b ", "caf\xc3\xa9", "\xff"};
  const std::string clean = "Ab\n a b \ncaf\xc3\xa9\n\xff\n";
  for (const std::string& bytes : {clean, "\xef\xbb\xbf" + clean, Gzip(clean),
                                   "Ab\r\n a b \r\n\r\ncaf\xc3\xa9\r\n\xff"s,
                                   "\n\nAb\r a b \rcaf\xc3\xa9\r\xff\r\r"s}) {
    EXPECT_EQ(Read(bytes), expected) << QuoteKey(bytes);
  }
}

TEST_F(KeyFileTest, RandomLinesSurviveEveryChunkBoundary) {
  std::mt19937_64 random(1);
  Keys keys;
  std::string bytes;
  while (bytes.size() < 3'000'000) {
    const size_t longest = keys.size() % 10'000 == 9'999 ? 700'000 : 70;
    std::string& key = keys.emplace_back(1 + random() % longest, 'x');
    key.front() = static_cast<char>(0x80 + random() % 0x60);
    bytes += key + (random() % 2 == 0 ? "\n" : "\r\n");
  }
  EXPECT_EQ(Read(bytes), keys);
  EXPECT_EQ(Read(Gzip(bytes)), keys);
}

TEST_F(KeyFileTest, ReadsIntegers) {
  EXPECT_EQ(Read(" 7\t\r\n \n007\n18446744073709551615", KeyKind::kIntegers),
            (Keys{"7", "7", "18446744073709551615"}));
  // The first of these starts like gzip.
  EXPECT_EQ(Read("\x1f\x8b\x08\0\0\0\0\0\n\0\0\0\0\0\0\0"s, kRaw),
            (Keys{"559903", "10"}));
}

TEST_F(KeyFileTest, NamesTheLineOfABadInteger) {
  for (const std::string bad : {"-1", "1.5", "1e3", "18446744073709551616"}) {
    ExpectRefused(Numbers(100'000, "\r\n") + "\r\n" + bad, KeyKind::kIntegers,
                  "line 100002: \"" + bad + "\"");
  }
}

TEST_F(KeyFileTest, RefusesWhatItWouldMisread) {
  const std::string table = "id,url\n1,\"a,c\"\n2,b\n";
  ExpectRefused(table, {}, "--column");
  EXPECT_EQ(Read(table, KeyKind::kStrings).size(), 3);
  ExpectRefused("PAR1\x15\x04", {}, "Parquet");
  ExpectRefused("\xff\xfek\0\n\0"s, KeyKind::kStrings, "UTF-16");
  ExpectRefused("k\0\n\0"s, {}, "UTF-16");
  ExpectRefused("\r\n\n", {}, "no keys");
  ExpectRefused(Gzip(Numbers(1000)).substr(0, 500), {}, "cut short");
  ExpectRefused(std::string(9, '\0'), kRaw, "1 left over");
  ExpectRefused(Numbers(8), kRaw, "--key-type u64");
}

TEST_F(KeyFileTest, RereadsAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  ASSERT_EQ(write(ends[1], "a\nb\n", 4), 4);
  close(ends[1]);
  KeyReader reader(
      InputFile::Open("/dev/fd/" + std::to_string(ends[0])).value(), {});
  close(ends[0]);
  ASSERT_TRUE(reader.AllowRereading().ok());
  EXPECT_EQ(ReadAll(reader).value(), (Keys{"a", "b"}));
  EXPECT_EQ(ReadAll(reader).value(), (Keys{"a", "b"}));
}

TEST_F(KeyFileTest, SampleAndChecksumDependOnTheSetAlone) {
  const auto clean = Sample(Numbers(5000));
  const auto messy = Sample("4999\n" + Numbers(5000, "\r\n") + Numbers(10));
  EXPECT_EQ(messy->summary().num_distinct, 5000);
  EXPECT_EQ(messy->summary().num_read, 5011);
  EXPECT_EQ(messy->summary().checksum, clean->summary().checksum);
  EXPECT_EQ(Get(*messy, 3, 0, 5000), Get(*clean, 3, 0, 5000));
  EXPECT_NE(Sample(Numbers(5001))->summary().checksum,
            clean->summary().checksum);
}

TEST_F(KeyFileTest, SummaryShowsWhatWasRead) {
  const std::string text = Sample("a\tb\nc \nc\nc\n")->summary().ToString();
  EXPECT_EQ(text.substr(text.find(": ")),
            ": 3 distinct text keys, 1 duplicate; the first is \"a\\tb\"; "
            "1 with spaces at an end, which count");
}

TEST_F(KeyFileTest, EachSeedListsEveryKeyOnce) {
  const auto file = Sample(Numbers(1000));
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Keys all = Get(*file, seed, 0, 1000);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), 1000);
    EXPECT_EQ(Get(*file, seed, 600, 400), Keys(all.begin() + 600, all.end()));
    EXPECT_NE(Get(*file, seed + 1, 0, 1000), all);
  }
}

TEST_F(KeyFileTest, SampleOfASortedFileIsUniform) {
  const auto file = Sample(Numbers(100'000), 4000);
  ASSERT_EQ(file->capacity(), 4000);
  EXPECT_EQ(file->summary().num_distinct, 100'000);
  for (const uint64_t first : {0, 2000}) {
    double mean = 0;
    for (const std::string& key : Get(*file, 0, first, 2000)) {
      mean += std::stod(key) / 2000;
    }
    // Its standard deviation is 100,000 / sqrt(12 * 2000) = 645.
    EXPECT_NEAR(mean, 50'000, 4 * 645);
  }
}

TEST_F(KeyFileTest, ALimitOnBytesGivesTheSampleOfFewerKeys) {
  KeyReader reader = Open(Numbers(50'000));
  const auto file = FileKeys::Read(reader, kDefaultSampleKeys, 5000).value();
  const Keys keys = Get(*file, 0, 0, file->capacity());
  size_t num_bytes = 0;
  for (const std::string& key : keys) num_bytes += key.size();
  EXPECT_LE(num_bytes, 5000);
  EXPECT_GT(num_bytes, 5000 - 5);
  EXPECT_EQ(Get(*Sample(Numbers(50'000), keys.size()), 0, 0, keys.size()),
            keys);
}

TEST(FingerprintSetTest, AgreesWithAPlainSet) {
  std::mt19937_64 random(2);
  FingerprintSet set;
  std::set<uint64_t> plain;
  for (int i = 0; i < 100'000; ++i) {
    const uint64_t value = random() % 30'000 * 0x9e3779b97f4a7c15;
    ASSERT_EQ(set.Insert(value), plain.insert(value).second);
  }
  EXPECT_TRUE(plain.contains(0));
}

}  // namespace
}  // namespace bloomlab
