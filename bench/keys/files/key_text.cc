#include "bloomlab/bench/keys/files/key_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <locale>
#include <type_traits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "bloomlab/hashing/hash.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// In the order of KeyKind.
constexpr const char* kNames[] = {"unknown", "text", "u64", "i64",
                                  "u32",     "i32",  "f32", "f64"};

// Calls `use` with a zero of the numeric kind's C++ type.
template <class Use>
auto WithType(KeyKind kind, const Use& use) {
  if (kind == KeyKind::kIntegers) return use(uint64_t{});
  if (kind == KeyKind::kInt64) return use(int64_t{});
  if (kind == KeyKind::kUint32) return use(uint32_t{});
  if (kind == KeyKind::kInt32) return use(int32_t{});
  return kind == KeyKind::kFloat ? use(float{}) : use(double{});
}

template <class Number>
absl::Status NotANumber(std::string_view text, KeyKind kind) {
  using Limits = std::numeric_limits<Number>;
  if constexpr (std::is_floating_point_v<Number>) {
    return BadInput("%s is not a number in the range of %s", QuoteKey(text),
                    KeyKindName(kind));
  } else {
    return BadInput("%s is not a decimal integer from %d to %d (--key-type %s)",
                    QuoteKey(text), Limits::min(), Limits::max(),
                    KeyKindName(kind));
  }
}

std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && absl::ascii_isblank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && absl::ascii_isblank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

}  // namespace

std::string KeyKindName(KeyKind kind) {
  return kNames[std::to_underlying(kind)];
}

absl::StatusOr<KeyKind> FindKeyKind(std::string_view name) {
  const auto* const found = std::find(kNames + 1, std::end(kNames), name);
  if (found != std::end(kNames)) return static_cast<KeyKind>(found - kNames);
  std::vector<std::string> known(kNames + 1, std::end(kNames));
  known.emplace_back("binary");
  return UnknownName("key type", name, known);
}

size_t KeyBytes(KeyKind kind) {
  if (kind <= KeyKind::kStrings) return 0;
  return WithType(kind, [](auto zero) { return sizeof(zero); });
}

bool KeysMatch(KeyKind a, KeyKind b) {
  return a == b ||
         (std::max(a, b) < KeyKind::kFloat && KeyBytes(a) == KeyBytes(b));
}

KeyBatch PackedNumbers(KeyKind kind, size_t count, KeyBuffer& buffer) {
  if (KeyBytes(kind) == 8) return std::span(buffer.integers).first(count);
  const auto* bytes = reinterpret_cast<const char*>(buffer.integers.data());
  buffer.strings.resize(count);
  for (size_t i = 0; i < count; ++i) buffer.strings[i] = {bytes + 4 * i, 4};
  return buffer.strings;
}

absl::StatusOr<KeyBatch> ParseNumbers(KeyKind kind,
                                      std::span<const std::string_view> texts,
                                      KeyBuffer& buffer, size_t& bad) {
  buffer.integers.resize(texts.size());
  char* const bytes = reinterpret_cast<char*>(buffer.integers.data());
  return WithType(kind, [&]<class Number>(Number) -> absl::StatusOr<KeyBatch> {
    size_t count = 0;
    for (const std::string_view& text : texts) {
      const std::string_view digits = TrimBlanks(text);
      if (digits.empty()) continue;
      const char* const last = digits.data() + digits.size();
      Number number = 0;
      if (const auto read = std::from_chars(digits.data(), last, number);
          read.ec != std::errc() || read.ptr != last) {
        bad = &text - texts.data();
        return NotANumber<Number>(text, kind);
      }
      std::memcpy(bytes + sizeof(number) * count++, &number, sizeof(number));
    }
    return PackedNumbers(kind, count, buffer);
  });
}

void AppendNumber(KeyKind kind, KeyBatch keys, size_t index,
                  std::string& text) {
  const std::string_view bytes = keys.has_strings()
                                     ? keys.strings()[index]
                                     : BytesOf(keys.integers()[index]);
  WithType(kind, [&](auto number) {
    std::memcpy(&number, bytes.data(), sizeof(number));
    std::array<char, 32> digits;
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    text.append(digits.data(), end - digits.data());
  });
}

std::string_view Utf8Prefix(std::string_view text) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* const bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state = {};
  return text.substr(
      0, std::use_facet<Decoder>(std::locale::classic())
             .length(state, bytes, bytes + text.size(), text.size()));
}

std::string QuoteKey(std::string_view key) {
  constexpr size_t kBytesShown = 80;
  const std::string shown(key.substr(0, kBytesShown));
  return '"' +
         (Utf8Prefix(key) == key
              ? absl::Utf8SafeCHexEscape(std::string(Utf8Prefix(shown)))
              : absl::CHexEscape(shown)) +
         (key.size() > kBytesShown ? "\"..." : "\"");
}

std::string ShowFirstKey(KeyKind kind, KeyBatch keys) {
  if (kind == KeyKind::kStrings) return QuoteKey(keys.strings().front());
  std::string text;
  AppendNumber(kind, keys, 0, text);
  return text;
}

}  // namespace bloomlab
