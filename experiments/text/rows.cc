#include "bloomlab/experiments/text/rows.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace bloomlab {
namespace {

// The shortest text that reads back the same, unless `digits` are given.
std::string Print(double value, auto... digits) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value,
                        std::chars_format::general, digits...)
              .ptr};
}

}  // namespace

uint64_t Value::count() const {
  const auto* count = std::get_if<uint64_t>(&value_);
  return count != nullptr ? *count : 0;
}

double Value::number() const {
  if (const auto* real = std::get_if<double>(&value_)) return *real;
  return std::holds_alternative<uint64_t>(value_) ? static_cast<double>(count())
                                                  : NAN;
}

std::string Value::text() const {
  if (const auto* text = std::get_if<std::string>(&value_)) return *text;
  if (const auto* real = std::get_if<double>(&value_)) return Print(*real);
  if (const auto* flag = std::get_if<bool>(&value_))
    return *flag ? "true" : "false";
  return std::to_string(count());
}

double Round(double value, int digits) {
  const std::string text = Print(value, digits);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

const Value& Row::operator[](std::string_view column) const {
  static const Value& none = *new Value;
  const auto found = std::ranges::find(fields, column, &Field::first);
  return found == fields.end() ? none : found->second;
}

void Row::Set(std::string_view column, Value value) {
  const auto found = std::ranges::find(fields, column, &Field::first);
  (found == fields.end() ? fields.emplace_back(column, "") : *found).second =
      std::move(value);
}

}  // namespace bloomlab
