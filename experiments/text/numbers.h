// Numbers as people write and read them. A parser's error quotes the text; the
// caller adds which option it belongs to.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace bloomlab {

// The most values that one range may stand for.
inline constexpr size_t kMaxRangeValues = 1'000'000;

// A whole number from 0 to 2^64 - 1: 1000, 1_000, 1e3, 1k, 2.5M, 1G, 2^20.
absl::StatusOr<uint64_t> ParseCount(std::string_view text);
// A finite number that is not negative: 9.6, 1e-3, 2k.
absl::StatusOr<double> ParseNumber(std::string_view text);
// The same, or a percentage: 0.001, 0.1%.
absl::StatusOr<double> ParseFraction(std::string_view text);
// A fraction strictly between 0 and 1.
absl::StatusOr<double> ParseProbability(std::string_view text);
// 4096, 256MB, 1.5GiB.
absl::StatusOr<uint64_t> ParseBytes(std::string_view text);
// A count of bits, or a size with its unit: 1e6, 24KiB.
absl::StatusOr<uint64_t> ParseBits(std::string_view text);
// 200us, 1.5ms, 2s; the unit is required.
absl::StatusOr<double> ParseSeconds(std::string_view text);

// The items of "a, b,c". Refuses empty ones, and "1,000".
absl::StatusOr<std::vector<std::string>> SplitList(std::string_view text);

template <class T>
using Parser = absl::StatusOr<T> (*)(std::string_view);
using CountParser = Parser<uint64_t>;

// One value, or a range that includes its ends: 1..12, with a step 4..32:4, or
// with a factor 1e3..1e6:x10.
template <class T>  // uint64_t or double
absl::StatusOr<std::vector<T>> ParseRange(std::string_view text,
                                          Parser<T> parse);

std::string FormatCount(uint64_t count);    // 1,234,567
std::string FormatBytes(double bytes);      // 179.7 MB
std::string FormatFpr(double fpr);          // 0.819%, or 8.38e-07 if tiny
std::string FormatSeconds(double seconds);  // 200 us, 12 s, 3.5 min
// The shortest text that reads back as the same double.
std::string FormatExact(double value);

// To that many significant digits, which are then all that FormatExact prints.
double Round(double value, int digits);

}  // namespace bloomlab
