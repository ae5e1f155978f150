#include "bloomlab/bench/keys/files/file_kind.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

struct Signature {
  std::string_view bytes;
  std::string_view advice;
};

constexpr Signature kSignatures[] = {
    {"PAR1\x15", "a Parquet table; name the keys' column with --column"},
    {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in through zstdcat"},
    {"\xfd\x37zXZ", "compressed with xz; pipe it in through xzcat"},
    {"BZh91AY&SY", "compressed with bzip2; pipe it in through bzcat"},
    {"\x93NUMPY", "a NumPy array; write raw integers with its tofile()"},
};

bool IsUtf16(std::string_view head) {
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
}

bool IsAsciiLines(std::string_view head) {
  const auto is_text = [](char c) {
    return absl::ascii_isprint(c) || absl::ascii_isspace(c);
  };
  return head.size() >= 16 && head.find('\n') != std::string_view::npos &&
         std::all_of(head.begin(), head.end(), is_text);
}

bool HasTableSuffix(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return lower.ends_with(".csv") || lower.ends_with(".csv.gz") ||
         lower.ends_with(".tsv") || lower.ends_with(".tsv.gz");
}

int CountOutsideQuotes(const std::string& line, char separator) {
  int count = 0;
  bool quoted = false;
  for (const char c : line) {
    quoted ^= c == '"';
    count += !quoted && c == separator;
  }
  return count;
}

// Whether nine in ten of the first lines hold the same number of a separator.
bool HasColumns(std::string_view head) {
  constexpr size_t kFewestLines = 3;
  constexpr size_t kBytesLookedAt = 8192;
  const std::vector<std::string> lines =
      absl::StrSplit(std::string(head.substr(0, kBytesLookedAt)),
                     absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  if (lines.size() < kFewestLines) return false;
  for (const char separator : {'\t', ',', ';'}) {
    std::map<int, size_t> lines_with;
    for (const std::string& line : lines) {
      const int count = CountOutsideQuotes(line, separator);
      if (count > 0 && 10 * ++lines_with[count] >= 9 * lines.size())
        return true;
    }
  }
  return false;
}

}  // namespace

absl::Status CheckFileKind(const std::string& name, std::string_view head,
                           std::optional<KeyType> type) {
  for (const Signature& signature : kSignatures) {
    if (head.starts_with(signature.bytes)) {
      return BadInput("%s is %s", name, signature.advice);
    }
  }
  if (type == KeyType::kBinary) {
    if (!IsAsciiLines(head)) return absl::OkStatus();
    return BadInput(
        "%s is text, not raw integers; for decimal ones use --key-type u64",
        name);
  }
  if (IsUtf16(head)) {
    return BadInput("%s is UTF-16; save it as UTF-8 (iconv -f UTF-16 -t UTF-8)",
                    name);
  }
  if (type == KeyType::kText) return absl::OkStatus();
  if (head.find('\0') != std::string_view::npos) {
    return BadInput(
        "%s holds NUL bytes: save UTF-16 as UTF-8, read raw integers with "
        "--key-type binary, or take its lines as they are with --key-type text",
        name);
  }
  if (HasColumns(head) || (!type && HasTableSuffix(name))) {
    return BadInput(
        "%s looks like a table: name the keys' column with --column, or take "
        "whole lines as keys with --key-type text",
        name);
  }
  return absl::OkStatus();
}

}  // namespace bloomlab
