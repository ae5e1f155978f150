#include "bloomlab/experiments/text/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A suffix that multiplies by factor * 10^exponent. Powers of ten stay apart
// so that 0.1% is the very double that 0.001 is.
struct Unit {
  const char* suffix;
  int exponent;
  uint64_t factor = 1;
};

constexpr Unit kCountUnits[] = {{"", 0},  {"k", 3}, {"K", 3},
                                {"M", 6}, {"G", 9}, {"T", 12}};
constexpr Unit kFractionUnits[] = {{"", 0}, {"%", -2}};
constexpr Unit kTimeUnits[] = {{"ns", -9}, {"us", -6}, {"µs", -6},
                               {"ms", -3}, {"s", 0},   {"min", 0, 60}};
constexpr Unit kByteUnits[] = {
    {"b", 0},
    {"kb", 3},
    {"mb", 6},
    {"gb", 9},
    {"tb", 12},
    {"kib", 0, 1ULL << 10},
    {"mib", 0, 1ULL << 20},
    {"gib", 0, 1ULL << 30},
    {"tib", 0, 1ULL << 40},
};

// digits * 10^exponent * factor
struct Decimal {
  std::string digits;
  int exponent = 0;
  uint64_t factor = 1;
};

std::string Trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace(std::string(text)));
}

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string TakeDigits(std::string_view& text) {
  std::string digits;
  while (!text.empty() && absl::ascii_isdigit(text.front())) {
    digits += text.front();
    text.remove_prefix(1);
    if (text.size() > 1 && absl::ascii_isdigit(text[1])) Skip(text, "_");
  }
  return digits;
}

template <class T>
std::optional<T> FromChars(std::string_view text) {
  T value{};
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), value);
  if (error != std::errc() || end != first + text.size()) return std::nullopt;
  return value;
}

std::optional<Decimal> ReadDecimal(std::string_view text,
                                   std::span<const Unit> units) {
  Decimal decimal{.digits = TakeDigits(text)};
  if (Skip(text, ".")) {
    const std::string decimals = TakeDigits(text);
    decimal.digits += decimals;
    decimal.exponent -= static_cast<int>(decimals.size());
  }
  if (decimal.digits.empty()) return std::nullopt;
  if (Skip(text, "e") || Skip(text, "E")) {
    const bool negative = Skip(text, "-");
    if (!negative) Skip(text, "+");
    const std::optional<int16_t> power = FromChars<int16_t>(TakeDigits(text));
    if (!power) return std::nullopt;
    decimal.exponent += negative ? -*power : *power;
  }
  Skip(text, " ");
  for (const Unit& unit : units) {
    if (text != unit.suffix) continue;
    decimal.exponent += unit.exponent;
    decimal.factor = unit.factor;
    return decimal;
  }
  return std::nullopt;
}

absl::Status NotA(std::string_view expected, std::string_view text) {
  if (text.starts_with('-') && text.size() > 1) {
    return BadInput("'%s' is negative", text);
  }
  return BadInput("'%s' is not %s", text, expected);
}

absl::Status TooLarge(std::string_view text) {
  return BadInput("'%s' is too large", text);
}

absl::StatusOr<uint64_t> ToWhole(Decimal decimal, std::string_view text) {
  while (decimal.digits.size() > 1 && decimal.digits.back() == '0') {
    decimal.digits.pop_back();
    ++decimal.exponent;
  }
  const std::optional<uint64_t> digits = FromChars<uint64_t>(decimal.digits);
  if (!digits) return TooLarge(text);
  constexpr uint64_t kMax = std::numeric_limits<uint64_t>::max();
  __uint128_t value = static_cast<__uint128_t>(*digits) * decimal.factor;
  for (; decimal.exponent < 0; ++decimal.exponent, value /= 10) {
    if (value % 10 != 0) return BadInput("'%s' is not a whole number", text);
  }
  for (; decimal.exponent > 0 && value <= kMax; --decimal.exponent) value *= 10;
  if (value > kMax) return TooLarge(text);
  return static_cast<uint64_t>(value);
}

absl::StatusOr<double> ParseReal(std::string_view text,
                                 std::span<const Unit> units,
                                 std::string_view expected) {
  const std::optional<Decimal> decimal = ReadDecimal(Trimmed(text), units);
  if (!decimal) return NotA(expected, text);
  const double value =
      FromChars<double>(
          absl::StrFormat("%se%d", decimal->digits, decimal->exponent))
          .value_or(INFINITY) *
      static_cast<double>(decimal->factor);
  if (std::isinf(value)) return BadInput("'%s' is out of range", text);
  return value;
}

// The shortest text that reads back the same, unless `digits` are given.
std::string Print(double value, auto... digits) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value,
                        std::chars_format::general, digits...)
              .ptr};
}

// So that the values of 0.1..0.5:0.1 are the numbers meant.
constexpr int kRangeDigits = 12;

template <class T>
absl::StatusOr<std::vector<T>> Steps(T first, T last, T step,
                                     std::string_view text) {
  if (step == 0) return BadInput("the range '%s' has a step of 0", text);
  const T quotient = (last - first) / step;
  const double steps = static_cast<double>(quotient) + 1e-9;  // For rounding.
  if (steps >= kMaxRangeValues) {
    return BadInput(
        "the range '%s' has more than %s values; give a step (10..90:20) or "
        "a factor (1e3..1e9:x10)",
        text, FormatCount(kMaxRangeValues));
  }
  std::vector<T> values(static_cast<size_t>(steps) + 1);
  for (T i = 0; T& value : values) {
    value = first + i++ * step;
    if constexpr (std::is_floating_point_v<T>)
      value = Round(value, kRangeDigits);
  }
  return values;
}

template <class T>
absl::StatusOr<std::vector<T>> Multiples(T first, T last, double factor,
                                         std::string_view text) {
  if (first == 0 || factor < 1.001) {
    return BadInput(
        "the range '%s' must start above 0, with a factor of 1.001 or more",
        text);
  }
  std::vector<T> values;
  const auto end = static_cast<double>(last);
  for (auto value = static_cast<double>(first);
       value / end <= 1 + 1e-9 && values.size() < kMaxRangeValues;
       value *= factor) {
    const double tidy =
        std::is_integral_v<T> ? std::round(value) : Round(value, kRangeDigits);
    values.push_back(tidy >= end ? last : static_cast<T>(tidy));
  }
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

}  // namespace

absl::StatusOr<uint64_t> ParseCount(std::string_view text) {
  const std::string trimmed = Trimmed(text);
  if (std::string_view rest = trimmed; Skip(rest, "2^")) {
    if (const std::optional<unsigned> power = FromChars<unsigned>(rest)) {
      if (*power >= 64) return TooLarge(text);
      return uint64_t{1} << *power;
    }
  }
  const std::optional<Decimal> decimal = ReadDecimal(trimmed, kCountUnits);
  if (!decimal) return NotA("a count such as 5000, 1e6 or 10M", text);
  return ToWhole(*decimal, text);
}

absl::StatusOr<double> ParseNumber(std::string_view text) {
  return ParseReal(text, kCountUnits, "a number such as 10 or 9.6");
}

absl::StatusOr<double> ParseFraction(std::string_view text) {
  return ParseReal(text, kFractionUnits, "a fraction such as 0.01, 1% or 1e-6");
}

absl::StatusOr<double> ParseProbability(std::string_view text) {
  BLOOMLAB_ASSIGN_OR_RETURN(const double value, ParseFraction(text));
  if (value > 0 && value < 1) return value;
  return BadInput("'%s' must lie above 0 and below 1, as 0.01 and 1%% do",
                  text);
}

absl::StatusOr<uint64_t> ParseBytes(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(Trimmed(text));
  std::optional<Decimal> decimal = ReadDecimal(lower, kByteUnits);
  if (!decimal) decimal = ReadDecimal(Trimmed(text), kCountUnits);
  if (!decimal) return NotA("a size such as 4096, 256MB or 1GiB", text);
  return ToWhole(*decimal, text);
}

absl::StatusOr<uint64_t> ParseBits(std::string_view text) {
  const std::string trimmed = Trimmed(text);
  if (trimmed.ends_with('b')) {
    return BadInput(
        "'%s' could be bits or bytes; write a count of bits (8M) or bytes with "
        "a capital B (1MB)",
        text);
  }
  if (!trimmed.ends_with('B')) return ParseCount(text);
  BLOOMLAB_ASSIGN_OR_RETURN(const uint64_t bytes, ParseBytes(text));
  if (bytes > std::numeric_limits<uint64_t>::max() / 8) return TooLarge(text);
  return bytes * 8;
}

absl::StatusOr<double> ParseSeconds(std::string_view text) {
  return ParseReal(text, kTimeUnits, "a time such as 200us, 5ms or 2s");
}

absl::StatusOr<std::vector<std::string>> SplitList(std::string_view text) {
  std::vector<std::string> items = absl::StrSplit(std::string(text), ',');
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string& item = items[i] = Trimmed(items[i]);
    if (item.empty()) return BadInput("'%s' has an empty item", text);
    if (i > 0 && item.size() > 1 && item[0] == '0' &&
        absl::ascii_isdigit(item[1])) {
      return BadInput(
          "in '%s', a comma separates the items of a list; write numbers as "
          "1_000_000, 1e6 or 0.01",
          text);
    }
  }
  return items;
}

template <class T>
absl::StatusOr<std::vector<T>> ParseRange(std::string_view text,
                                          Parser<T> parse) {
  const size_t dots = text.find("..");
  BLOOMLAB_ASSIGN_OR_RETURN(const T first, parse(text.substr(0, dots)));
  if (dots == std::string_view::npos) return std::vector<T>{first};

  const std::string_view rest = text.substr(dots + 2);
  const size_t colon = rest.find(':');
  BLOOMLAB_ASSIGN_OR_RETURN(const T last, parse(rest.substr(0, colon)));
  if (last < first) return BadInput("the range '%s' runs backwards", text);
  if (colon == std::string_view::npos) {
    if (first == last || last - first >= 1)
      return Steps<T>(first, last, 1, text);
    return BadInput("the range '%s' needs a step, or a factor such as :x10",
                    text);
  }
  std::string_view stride = rest.substr(colon + 1);
  if (Skip(stride, "x")) {
    BLOOMLAB_ASSIGN_OR_RETURN(const double factor, ParseNumber(stride));
    return Multiples(first, last, factor, text);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const T step, parse(stride));
  return Steps(first, last, step, text);
}
template absl::StatusOr<std::vector<uint64_t>> ParseRange(std::string_view,
                                                          CountParser);
template absl::StatusOr<std::vector<double>> ParseRange(std::string_view,
                                                        Parser<double>);

std::string FormatCount(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return absl::StrFormat("%s,%03d", FormatCount(count / 1000), count % 1000);
}

std::string FormatBytes(double bytes) {
  if (bytes < 1000) return absl::StrFormat("%.0f B", std::ceil(bytes));
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 999.95) return absl::StrFormat("%.1f %s", bytes, unit);
  }
  return absl::StrFormat("%.1f TB", bytes / 1000);
}

std::string FormatFpr(double fpr) {
  if (fpr == 0) return "0";
  if (fpr < 0.9995e-5) return absl::StrFormat("%.2e", fpr);
  return absl::StrFormat("%.3g%%", 100 * fpr);
}

std::string FormatSeconds(double seconds) {
  if (seconds < 1e-6) return absl::StrFormat("%.3g ns", seconds * 1e9);
  if (seconds < 0.9995e-3) return absl::StrFormat("%.3g us", seconds * 1e6);
  if (seconds < 0.9995) return absl::StrFormat("%.3g ms", seconds * 1e3);
  if (seconds < 99.5) return absl::StrFormat("%.2g s", seconds);
  if (seconds < 5970) return absl::StrFormat("%.2g min", seconds / 60);
  return absl::StrFormat("%.1f h", seconds / 3600);
}

std::string FormatExact(double value) { return Print(value); }

double Round(double value, int digits) {
  return FromChars<double>(Print(value, digits)).value_or(value);
}

}  // namespace bloomlab
