// Numbers, tables and grids.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/text/csv.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

using Integers = std::vector<uint64_t>;

TEST(Numbers, ReadAsPeopleWriteThem) {
  for (const char* million : {"1000000", "1_000_000", "1e6", "1E+6", "1M",
                              "1000k", "0.001G", " 1 M ", "10000000e-1"}) {
    EXPECT_EQ(ParseCount(million).value_or(0), 1'000'000U) << million;
  }
  EXPECT_EQ(ParseCount("18446744073709551615").value(), ~uint64_t{0});
  EXPECT_EQ(ParseCount("2^33").value(), uint64_t{1} << 33);
  EXPECT_EQ(ParseFraction("0.07%").value(), 0.0007);
  EXPECT_EQ(ParseBytes("256MB").value(), 256'000'000U);
  EXPECT_EQ(ParseBytes("1.5 gib").value(), uint64_t{3} << 29);
  EXPECT_EQ(ParseBits("24KiB").value(), 24U * 1024 * 8);
  EXPECT_EQ(ParseSeconds("200us").value(), 200e-6);
}

TEST(Numbers, RefuseWhatIsWrongOrAmbiguous) {
  for (const char* text :
       {"", "-1", "1.5", "1m", "1B", "nan", "inf", "0x10", "1e", "1__0", "1e20",
        "18446744073709551616", "2^64", "1e99999", "1e-400", "1,000"}) {
    EXPECT_FALSE(ParseCount(text).ok()) << text;
  }
  for (const char* text :
       {"0", "1", "2", "100%", "-0.1", "nan", "1e-999", "0,1"}) {
    EXPECT_FALSE(ParseProbability(text).ok()) << text;
  }
  EXPECT_FALSE(ParseBits("8Mb").ok());
  EXPECT_FALSE(ParseSeconds("200").ok());
  EXPECT_FALSE(SplitList("1,000,000").ok());
}

TEST(Numbers, ExactTextReadsBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const uint64_t count = random() >> (i % 64);
    ASSERT_EQ(ParseCount(std::to_string(count)).value(), count);
    const double number = std::ldexp(static_cast<double>(count), i % 400 - 200);
    ASSERT_EQ(ParseNumber(FormatExact(number)).value(), number);
  }
}

TEST(Ranges, IncludeTheirEnds) {
  EXPECT_EQ(ParseRange("3..5", ParseCount).value(), (Integers{3, 4, 5}));
  EXPECT_EQ(ParseRange("4..13:4", ParseCount).value(), (Integers{4, 8, 12}));
  EXPECT_EQ(ParseRange("1k..1e5:x10", ParseCount).value(),
            (Integers{1000, 10'000, 100'000}));
  EXPECT_EQ(ParseRange("0.1..0.3:0.1", ParseNumber).value(),
            (std::vector<double>{0.1, 0.2, 0.3}));
  EXPECT_EQ(ParseRange("1e-4..1%:x10", ParseFraction).value(),
            (std::vector<double>{1e-4, 1e-3, 1e-2}));
  for (const char* text :
       {"5..1", "1..", "1..5:0", "0..8:x2", "1..8:x1", "1..1e18"}) {
    EXPECT_FALSE(ParseRange(text, ParseCount).ok()) << text;
  }
}

TEST(Csv, FormulasStayText) {
  const Row row = {{"a", "=1+1"}, {"b", "@x"}, {"c", "-a"},
                   {"d", -1.5},   {"e", "-"},  {"f", "a,\"b\""}};
  EXPECT_EQ(ToCsv({row}),
            "a,b,c,d,e,f\n'=1+1,'@x,'-a,-1.5,-,\"a,\"\"b\"\"\"\n");
}

TEST(Csv, AnyValueReadsBackAndACutRowIsDropped) {
  constexpr std::string_view kAwkward = "a,;\"'=-+@\r\n\t 1\xc3\xa9";
  constexpr Column kColumns[] = {{"real", Column::kReal},
                                 {"count", Column::kCount},
                                 {"flag", Column::kFlag}};
  std::mt19937_64 random(1);
  Rows rows;
  for (int i = 0; i < 500; ++i) {
    std::string text;
    while (random() % 4 != 0) text += kAwkward[random() % kAwkward.size()];
    rows.push_back(
        {{"text", text},
         {"count", random() >> (i % 64)},
         {"flag", i % 2 == 0},
         {"real", std::ldexp(static_cast<double>(random()), i - 300)}});
  }
  const std::string cut = "\"line\nend\",1,true,0.5\n";
  for (size_t size = 0; size < cut.size(); ++size) {
    const Rows read =
        ParseCsv(ToCsv(rows) + cut.substr(0, size), kColumns).value();
    ASSERT_TRUE(std::ranges::equal(read, rows, {}, &Row::fields, &Row::fields))
        << size;
  }
}

TEST(Csv, ColumnsAreReadByNameAndChecked) {
  constexpr Column kColumns[] = {{"n", Column::kCount},
                                 {"newer", Column::kReal, /*optional=*/true}};
  const Row row = ParseCsv("note,n\nmine,7\n", kColumns).value().at(0);
  EXPECT_EQ(row["n"].count(), 7U);
  EXPECT_EQ(row["note"].text(), "mine");
  EXPECT_TRUE(row["newer"].empty());
  EXPECT_EQ(ParseCsv("note\nmine\n", kColumns).status().message(),
            "no column 'n'");
  EXPECT_EQ(ParseCsv("n\n1\n-2\n", kColumns).status().message(),
            "row 3: '-2' is not a value of n");
}

TEST(Table, AlignsNumbersRightAndDisarmsControlCharacters) {
  Table table({"name", "n"});
  table.AddRow({"é|\x1b", "5"});
  table.AddRow({"b", "100"});
  EXPECT_EQ(table.ToText(), "name      n\né|\\x1b    5\nb       100\n");
  EXPECT_NE(table.ToMarkdown().find("é\\|"), std::string::npos);
}

TEST(Grid, RoundsMUpAndLeavesOutWhatHasNoMeaning) {
  Settings grid;
  grid.values = {{"layout", {"classic,partitioned", "split256"}},
                 {"n", {"1000"}},
                 {"bits-per-key", {"9.6"}},
                 {"k", {"7,8"}}};
  LeftOut left_out;
  KeyCache keys;
  const std::vector<Point> points = ExpandGrids({grid}, keys, left_out).value();
  Integers sizes;
  for (const Point& point : points) sizes.push_back(point.spec.num_bits);
  EXPECT_EQ(sizes, (Integers{9600, 9600, 9604, 9600, 9728}));
  EXPECT_EQ(left_out, (LeftOut{{"split256 needs K = 8", 1}}));
}

}  // namespace
}  // namespace bloomlab
