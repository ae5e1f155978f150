#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>

#include "absl/strings/match.h"
#include "bloomlab/filters/filter_file.h"
#include "bloomlab/tests/test_keys.h"

namespace bloomlab {
namespace {

Filter Filled(const Layout& layout, KeyBatch keys) {
  Filter filter =
      Filter::Create({.num_bits = 33 * 256, .k = 8, .layout = layout.name})
          .value();
  filter.Insert(keys);
  return filter;
}

std::string BytesOf(const Filter& filter) {
  std::ostringstream file;
  EXPECT_TRUE(WriteFilter(filter, file, {.num_keys = 500}).ok());
  return file.str();
}

// The bytes are read-only, and end where a read would fault.
TEST(FilterView, AnswersAsTheFilterDoesFromTheCallersBytes) {
  const TestKeys keys(2000);
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  char* const pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (const Layout* layout : Layouts()) {
    const Filter filter = Filled(*layout, keys.strings().Slice(0, 500));
    const std::string bytes = BytesOf(filter);
    char* const start = pages + page - bytes.size();
    ASSERT_EQ(mprotect(pages, page, PROT_READ | PROT_WRITE), 0);
    std::ranges::copy(bytes, start);
    ASSERT_EQ(mprotect(pages, page, PROT_READ), 0);

    FilterNotes notes;
    const FilterView view = ViewFilter({start, bytes.size()}, &notes).value();
    EXPECT_EQ(notes.num_keys, 500U);
    EXPECT_EQ(static_cast<const void*>(view->words().data()), start + 128);
    EXPECT_EQ(view->CountMayContain(keys.strings()),
              filter.CountMayContain(keys.strings()));
    for (const std::string& key : keys.texts())
      ASSERT_EQ(view->MayContain(key), filter.MayContain(key));
    EXPECT_EQ(view->Clone()->Fill(), filter.Fill());
  }
  munmap(pages, 2 * page);
}

TEST(FilterView, ChecksTheBitsUnlessToldNotTo) {
  std::string bytes = BytesOf(Filled(*Layouts().front(), {}));
  const auto error = [](std::string_view bytes, Verify verify) {
    return std::string(ViewFilter(bytes, nullptr, verify).status().message());
  };
  bytes[200] ^= 1;
  EXPECT_TRUE(absl::StrContains(error(bytes, Verify::kYes), "checksum"));
  EXPECT_EQ(error(bytes, Verify::kNo), "");
  for (size_t size = 0; size < bytes.size(); size += 7)
    EXPECT_NE(error({bytes.data(), size}, Verify::kNo), "") << size;
  EXPECT_TRUE(absl::StrContains(error(bytes + "more", Verify::kNo), "padded"));
  const std::string shifted = " " + bytes;
  EXPECT_TRUE(
      absl::StrContains(error(std::string_view(shifted).substr(1), Verify::kNo),
                        "multiple of 8"));
}

TEST(FilterView, AMappedFileOutlivesItsName) {
  const std::filesystem::path path =
      testing::TempDir() + "view-" + std::to_string(getpid());
  const std::vector<uint64_t> keys = Integers(0, 500);
  ASSERT_TRUE(SaveFilter(Filled(*Layouts().back(), keys), path).ok());
  const FilterView view = MapFilter(path).value();
  std::filesystem::remove(path);
  EXPECT_EQ(view->CountMayContain(keys), keys.size());
  EXPECT_TRUE(absl::IsNotFound(MapFilter(path).status()));
  EXPECT_FALSE(MapFilter(testing::TempDir()).ok());
}

}  // namespace
}  // namespace bloomlab
