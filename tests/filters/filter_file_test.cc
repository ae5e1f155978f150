// Both file formats. tests/cli/test_filter.py has Parquet's published bytes.

#include "bloomlab/filters/filter_file.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <numeric>

#include "bloomlab/filters/parquet.h"
#include "bloomlab/tests/filters/forged_files.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

Filter Filled(const FilterOptions& options, size_t num_keys = 50) {
  Filter filter = *Filter::Create(options);
  std::vector<uint64_t> keys(num_keys);
  std::iota(keys.begin(), keys.end(), 0);
  filter.Insert(keys);
  return filter;
}

std::string Written(const Filter& filter, const FilterNotes& notes = {}) {
  std::ostringstream out;
  EXPECT_EQ(WriteFilter(filter, out, notes), absl::OkStatus());
  return out.str();
}

std::string SmallFile() {
  return Written(Filled({.num_bits = 500, .k = 3, .layout = "classic"}));
}

absl::StatusOr<Filter> ReadOwn(std::istream& in) { return ReadFilter(in); }

// Both as a file and as a pipe.
testing::AssertionResult Refused(const std::string& bytes,
                                 const std::string& reason,
                                 decltype(&ReadOwn) read = ReadOwn) {
  for (const bool is_pipe : {false, true}) {
    TestStream in(bytes, is_pipe);
    const absl::Status status = read(in).status();
    if (status.ok() || status.ToString().find(reason) == std::string::npos) {
      return testing::AssertionFailure() << status;
    }
  }
  return testing::AssertionSuccess();
}

template <class T>
std::string Forged(size_t offset, T value) {
  std::string file = SmallFile();
  Overwrite(file, offset, value);
  Reseal(file);
  return file;
}

TEST(FilterFile, EveryStableCombinationComesBack) {
  const FilterNotes notes = {KeyKind::kIntegers, 50};
  for (const Layout* layout : Layouts()) {
    for (const Hash* hash : Hashes()) {
      for (const SchemeInfo& scheme : Schemes()) {
        if (!hash->stable || !FindStrategy(hash->name, scheme.name).ok())
          continue;
        const std::string file = Written(Filled({.num_bits = 1100,
                                                 .k = 8,
                                                 .layout = layout->name,
                                                 .hash = hash->name,
                                                 .scheme = scheme.name,
                                                 .seed = ~uint64_t{7},
                                                 .hash_bits = 30}),
                                         notes);
        std::istringstream in(file);
        FilterNotes read_notes;
        const absl::StatusOr<Filter> filter = ReadFilter(in, &read_notes);
        ASSERT_TRUE(filter.ok()) << filter.status();
        EXPECT_TRUE(filter->MayContain(49));
        EXPECT_EQ(Written(*filter, read_notes), file);
        EXPECT_EQ(read_notes, notes);
      }
    }
  }
}

TEST(FilterFile, APipeOfManyChunksComesBack) {
  const std::string file =
      Written(Filled({.num_bits = 20'000'001, .k = 1}, 9999));
  TestStream in(file, /*is_pipe=*/true);
  EXPECT_TRUE(Written(*ReadFilter(in)) == file);
}

TEST(FilterFile, RefusesEveryCutAndEveryFlippedBit) {
  const std::string file = SmallFile();
  EXPECT_TRUE(Refused("", "empty"));
  EXPECT_TRUE(Refused(file + '\0', "padded"));
  EXPECT_TRUE(Refused("apple\npear\n", "not a bloomlab filter"));
  for (size_t size = 1; size < file.size(); ++size) {
    EXPECT_TRUE(Refused(file.substr(0, size), "cut short")) << size;
  }
  for (size_t bit = 0; bit < file.size() * 8; ++bit) {
    std::string flipped = file;
    flipped[bit / 8] ^= static_cast<char>(1 << bit % 8);
    EXPECT_TRUE(Refused(flipped, bit < 12 * 8 ? "" : "damaged")) << bit;
  }
}

TEST(FilterFile, RefusesImpossibleHeadersWithValidChecksums) {
  EXPECT_TRUE(Refused(Forged(8, uint32_t{3}), "version 3"));
  EXPECT_TRUE(Refused(Forged(12, uint8_t{8}), "impossible"));
  EXPECT_TRUE(Refused(Forged(13, uint8_t{65}), "65"));
  EXPECT_TRUE(Refused(Forged(14, uint16_t{0}), "needs K"));
  EXPECT_TRUE(Refused(Forged(16, kMaxBits), "cut short"));
  EXPECT_TRUE(Refused(Forged(16, ~uint64_t{0}), "limit"));
  EXPECT_TRUE(Refused(Forged(40, '\x1b'), "unknown layout '\\"));
  EXPECT_TRUE(Refused(Forged(72, 'z'), "unknown hash 'zes'"));
  EXPECT_TRUE(Refused(Forged(128 + 63, '\x80'), "past its size"));
}

// Found by fuzzing: these were read as if they were well formed.
TEST(FilterFile, RefusesNamesThatAreBlankOrHaveATail) {
  EXPECT_TRUE(Refused(Forged(56, uint64_t{0}), "unknown scheme"));
  EXPECT_TRUE(Refused(Forged(79, 'O'), "unknown hash"));
}

// Whoever changes these bytes strands every saved filter, and must raise the
// format's version. They are the same on every platform.
TEST(FilterFile, VersionTwoKeepsItsBytes) {
  std::string files;
  for (const char* layout : {"classic", "partitioned", "block512", "block64",
                             "split256", "split512", "sector512"}) {
    Filter filter =
        Filled({.num_bits = 4096, .k = 8, .layout = layout, .hash = "xxh3"});
    filter.Insert("caf\xc3\xa9");
    files += Written(filter);
  }
  EXPECT_EQ(XXH3_64bits(files.data(), files.size()), 17581549183992022368U);
}

// So are those of every stable hash, some of which only bloomlab defines.
TEST(FilterFile, VersionTwoKeepsItsHashes) {
  const TestKeys keys(100);
  std::string files;
  for (const char* hash :
       {"xxh3", "xxh64", "murmur3", "wyhash", "foldmul", "aes", "fnv1a",
        "crc32", "multiply-shift", "tabulation", "division", "division-small",
        "carter-wegman"}) {
    for (const char* scheme : {"remix", "seeded", "double", "enhanced"}) {
      if (!FindStrategy(hash, scheme).ok()) continue;
      for (const char* layout : {"classic", "block512"}) {
        Filter filter = Filter::Create({.num_bits = 1 << 16,
                                        .k = 11,
                                        .layout = layout,
                                        .hash = hash,
                                        .scheme = scheme,
                                        .seed = 7})
                            .value();
        filter.Insert(keys.integers());
        filter.Insert(keys.strings());
        files += Written(filter);
      }
    }
  }
  EXPECT_EQ(XXH3_64bits(files.data(), files.size()), 16066585714471124976U);
}

TEST(FilterFile, NoticesThatAHashIsAnotherFunction) {
  std::string file = SmallFile();
  file.replace(72, 5, "xxh64");
  Reseal(file);
  EXPECT_TRUE(Refused(file, "not the function that built this file"));
}

TEST(FilterFile, NoticesAChangeInAnyLengthClass) {
  static size_t changed_size = SIZE_MAX;
  ASSERT_TRUE(
      RegisterHash(MakeHash("fickle", [](uint64_t, std::string_view key) {
        return XXH3_64bits_withSeed(key.data(), key.size(),
                                    key.size() == changed_size);
      })).ok());
  const std::string file =
      Written(Filled({.num_bits = 4096, .k = 8, .hash = "fickle"}));
  for (const size_t size : {0,  1,  3,   4,   8,   9,   16,  17,  32,   33,  48,
                            64, 96, 128, 129, 144, 240, 241, 256, 1024, 1025}) {
    changed_size = size;
    EXPECT_TRUE(Refused(file, "not the function that built this file")) << size;
  }
  changed_size = SIZE_MAX;
  EXPECT_FALSE(Refused(file, ""));
}

TEST(FilterFile, RefusesToSaveAnUnstableHash) {
  std::ostringstream out;
  EXPECT_TRUE(absl::IsFailedPrecondition(
      WriteFilter(Filled({.num_keys = 50, .fpr = 0.1, .hash = "absl"}), out)));
  EXPECT_EQ(out.str(), "");
}

TEST(FilterFile, ReplacesOnlyWhenAskedAndKeepsLinksAndPermissions) {
  const fs::path folder =
      testing::TempDir() + "/bloomlab-test-" + std::to_string(getpid());
  fs::create_directory(folder);
  const Filter first = Filled({.num_keys = 50, .fpr = 0.1});
  const Filter second = Filled({.num_keys = 50, .fpr = 0.1, .seed = 1});

  ASSERT_TRUE(SaveFilter(first, folder / "file").ok());
  EXPECT_TRUE(absl::IsAlreadyExists(SaveFilter(second, folder / "file")));
  EXPECT_EQ(LoadFilter(folder / "file")->seed(), kDefaultSeed);

  fs::permissions(folder / "file", fs::perms::owner_all);
  fs::create_symlink("file", folder / "link");
  EXPECT_TRUE(SaveFilter(second, folder / "link", {}, IfExists::kReplace).ok());
  EXPECT_EQ(LoadFilter(folder / "file")->seed(), 1U);
  EXPECT_EQ(fs::status(folder / "file").permissions(), fs::perms::owner_all);

  EXPECT_TRUE(absl::IsNotFound(SaveFilter(first, folder / "none" / "file")));
  EXPECT_TRUE(absl::IsNotFound(LoadFilter(folder / "none").status()));
  EXPECT_FALSE(LoadFilter(folder).ok());
  EXPECT_EQ(fs::remove_all(folder), 3U) << "a draft was left behind";
}

TEST(Parquet, ComesBackAtEverySizeOfHeader) {
  for (const uint64_t num_bytes : {32, 64, 8192, 1 << 20}) {
    const Filter filter = Filled(ParquetOptions(num_bytes));
    std::istringstream in(*ExportParquet(filter));
    EXPECT_TRUE(Written(*ImportParquet(in)) == Written(filter));
  }
}

TEST(Parquet, ExportsOnlyWhatArrowWouldReadRightly) {
  std::vector<FilterOptions> others(6, ParquetOptions(1024));
  others[0].layout = "split512";
  others[1].hash = "xxh3";
  others[2].scheme = "seeded";
  others[3].seed = 1;
  others[4].hash_bits = 63;
  others[5].num_bits = 3 * 256;
  for (const FilterOptions& options : others) {
    EXPECT_FALSE(ExportParquet(Filled(options)).ok());
  }
}

TEST(Parquet, SkipsUnknownFields) {
  using std::string_literals::operator""s;
  const Filter filter = Filled(ParquetOptions(32));
  const std::string bytes = *ExportParquet(filter);
  const auto with = [&](size_t offset, const std::string& field) {
    return std::string(bytes).insert(offset, field);
  };
  // A bool, a byte, an i64, a double, a string, two lists, a map, a struct, and
  // a field with a long id.
  for (const std::string& field :
       {"\x11"s, "\x13\0"s, "\x16\x80\x01"s, "\x17\0\0\0\0\0\0\0\0"s,
        "\x18\x02\0z"s, "\x19\x21\x01\x02"s, "\x19\xf5\x01\0"s,
        "\x1b\x01\x58\0\x01z"s, "\x1c\x15\0\0"s, "\x05\xc8\x01\0"s}) {
    // In the algorithm's struct, and at the end of the header.
    for (const size_t offset : {4, 14}) {
      std::istringstream in(with(offset, field));
      const absl::StatusOr<Filter> read = ImportParquet(in);
      ASSERT_TRUE(read.ok()) << read.status();
      EXPECT_TRUE(Written(*read) == Written(filter));
    }
  }
  EXPECT_TRUE(Refused(with(14, std::string(100'000, '\x1c')),
                      "not valid Thrift", ImportParquet));
  EXPECT_TRUE(Refused(with(14, "\x19\xf3\xff\xff\xff\xff\x7f"), "cut short",
                      ImportParquet));
}

TEST(Parquet, RefusesWhatIsNotOneWholeFilter) {
  const std::string bytes = *ExportParquet(Filled(ParquetOptions(32)));
  const auto with_size = [&](const std::string& varint) {
    return "\x15" + varint + bytes.substr(2);
  };
  for (size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_TRUE(Refused(bytes.substr(0, size), "cut short", ImportParquet));
  }
  EXPECT_TRUE(Refused(bytes + '\0', "padded", ImportParquet));
  EXPECT_TRUE(Refused("PAR1", "whole Parquet table", ImportParquet));
  EXPECT_TRUE(Refused(SmallFile(), "not a Parquet", ImportParquet));
  EXPECT_TRUE(
      Refused(with_size("\x80\x80\x80\x80\x08"), "cut short", ImportParquet));
  for (const char* size :
       {"\x3f", "\x42", "\x80\x80\x80\x80\x10", "\x80\x80\x80\x80\x80"}) {
    EXPECT_TRUE(Refused(with_size(size), "multiple of 32", ImportParquet));
  }
  std::string other_hash = bytes;
  other_hash[7] = '\x2c';
  EXPECT_TRUE(Refused(other_hash, "another algorithm", ImportParquet));
}

}  // namespace
}  // namespace bloomlab
