#pragma once

#include <cstdint>

namespace bloomlab {

// The type of a filter's keys: the integer 42 and the text "42" are different
// keys. A number is its little-endian bytes, as in Parquet; a filter takes 8 of
// them as a uint64_t, and 4 as a string. Filter files store these values.
enum class KeyKind : uint8_t {
  kUnknown,
  kStrings,
  kIntegers,  // uint64_t
  kInt64,
  kUint32,
  kInt32,
  kFloat,
  kDouble,
};

}  // namespace bloomlab
