#include "bloomlab/experiments/text/rows.h"

#include <algorithm>
#include <cmath>

namespace bloomlab {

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
  if (const auto* real = std::get_if<double>(&value_))
    return FormatExact(*real);
  if (const auto* flag = std::get_if<bool>(&value_))
    return *flag ? "true" : "false";
  return std::to_string(count());
}

const Value& Row::operator[](std::string_view column) const {
  static const Value& none = *new Value;
  const auto found = std::ranges::find(fields, column, &Field::name);
  return found == fields.end() ? none : found->value;
}

void Row::Set(const char* column, Value value) {
  const auto found = std::ranges::find(fields, column, &Field::name);
  (found == fields.end() ? fields.emplace_back(column, "") : *found).value =
      std::move(value);
}

}  // namespace bloomlab
