// Results as rows of typed values, read by their column's name.
//
//   Rows rows;
//   rows.push_back({{"layout", "classic"}, {"n", 1000}, {"ns", Round(ns, 5)}});
//   double ns = rows[0]["ns"].number();

#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bloomlab/experiments/text/numbers.h"

namespace bloomlab {

// A flag, a count, a real number, text, or empty. "" and nullopt are empty.
class Value {
 public:
  Value() = default;
  Value(bool flag) : value_(flag) {}
  Value(std::integral auto count) : value_(static_cast<uint64_t>(count)) {}
  Value(double real) : value_(real) {}
  Value(std::string text) : value_(std::move(text)) {}
  Value(std::string_view text) : value_(std::string(text)) {}
  Value(const char* text) : value_(std::string(text)) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : "") {}

  bool empty() const { return *this == Value(); }
  uint64_t count() const;    // 0 unless it is a count.
  double number() const;     // NaN unless it is a count or a real number.
  std::string text() const;  // Of any type, as it is stored.

  friend auto operator<=>(const Value&, const Value&) = default;

 private:
  std::variant<std::string, bool, uint64_t, double> value_;
};

struct Row {
  struct Field {
    // The name is not copied: pass a literal.
    Field(const char* name, Value value)
        : name(name), value(std::move(value)) {}
    bool operator==(const Field&) const = default;

    std::string_view name;
    Value value;
  };

  Row() = default;
  Row(std::initializer_list<Field> list) : fields(list) {}

  // Empty if the row has no such column.
  const Value& operator[](std::string_view column) const;
  void Set(const char* column, Value value);

  std::vector<Field> fields;  // In the order of the columns.
};

using Rows = std::vector<Row>;

// What a reader expects of a stored column.
struct Column {
  enum Type : uint8_t { kText, kFlag, kCount, kReal, kPositive };

  std::string_view name;
  Type type = kText;      // kReal is finite and not negative.
  bool optional = false;  // The column may be absent, and its numbers empty.
};

}  // namespace bloomlab
