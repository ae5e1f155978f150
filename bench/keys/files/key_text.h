// Keys of each kind, to and from the text that users write and read.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/filters/key_kind.h"

namespace bloomlab {

// The names of --key-type, and "unknown".
std::string KeyKindName(KeyKind kind);
absl::StatusOr<KeyKind> FindKeyKind(std::string_view name);

// Of a number; 0 for strings.
size_t KeyBytes(KeyKind kind);

// Whether equal values are equal keys: the same kind, or integers of one width.
bool KeysMatch(KeyKind a, KeyKind b);

// The `count` numbers that are packed at the start of buffer.integers.
KeyBatch PackedNumbers(KeyKind kind, size_t count, KeyBuffer& buffer);

// The numbers in `texts`, of which blank ones are skipped. On an error, `bad`
// is the index of the text.
absl::StatusOr<KeyBatch> ParseNumbers(KeyKind kind,
                                      std::span<const std::string_view> texts,
                                      KeyBuffer& buffer, size_t& bad);

// Appends a key of a numeric kind, as the shortest text that parses back to it.
void AppendNumber(KeyKind kind, KeyBatch keys, size_t index, std::string& text);

// As much of the text as is valid UTF-8.
std::string_view Utf8Prefix(std::string_view text);

// For messages: strings are quoted, escaped and cut short.
std::string QuoteKey(std::string_view key);
std::string ShowFirstKey(KeyKind kind, KeyBatch keys);

}  // namespace bloomlab
