#include "bloomlab/bench/keys/files/file_form.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

using Lines = std::vector<std::string>;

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

bool ConsistsOf(std::string_view text, std::string_view alphabet) {
  return !text.empty() &&
         text.find_first_not_of(alphabet) == std::string_view::npos;
}

bool IsAsciiLines(std::string_view head) {
  const auto is_text = [](char c) {
    return absl::ascii_isprint(c) || absl::ascii_isspace(c);
  };
  return head.size() >= 16 && head.contains('\n') &&
         std::ranges::all_of(head, is_text);
}

bool HasTableSuffix(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return lower.ends_with(".csv") || lower.ends_with(".csv.gz") ||
         lower.ends_with(".tsv") || lower.ends_with(".tsv.gz");
}

// The first 8 KiB of lines that are not blank and do not start with `comment`.
Lines FirstLines(std::string_view head, std::string_view comment) {
  if (head.starts_with(kByteOrderMark)) head.remove_prefix(3);
  Lines lines;
  size_t num_bytes = 0;
  for (const auto piece :
       absl::StrSplit(absl::string_view(head.data(), head.size()),
                      absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    const std::string line(piece);
    if (!comment.empty() && line.starts_with(comment)) continue;
    if (num_bytes > 8192) break;
    num_bytes += lines.emplace_back(line).size() + 1;
  }
  return lines;
}

// "0.0.0.0 ads.example", with any aliases and a comment.
bool IsHostsEntry(const std::string& line) {
  const Lines words =
      absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  in6_addr address;
  return words.size() >= 2 &&
         (inet_pton(AF_INET, words[0].c_str(), &address) == 1 ||
          inet_pton(AF_INET6, words[0].c_str(), &address) == 1) &&
         std::ranges::any_of(words[1], absl::ascii_isalpha) &&
         (words[1].contains('.') || words[1].contains("localhost") ||
          words[0] == "0.0.0.0" || words[0] == "127.0.0.1");
}

// The shortest hash in use is an NTLM hash without its first 5 digits.
bool IsHashAndCount(const std::string& line) {
  const Lines parts = absl::StrSplit(line, ':');
  return parts.size() == 2 && parts[0].size() >= 27 &&
         ConsistsOf(parts[0], "0123456789abcdefABCDEF") &&
         ConsistsOf(parts[1], "0123456789 ");
}

// Bases, or a protein.
bool IsSequence(const std::string& line) {
  return ConsistsOf(line, "ACGTUNacgtun") ||
         (line.size() >= 10 && ConsistsOf(line, "ABCDEFGHIKLMNPQRSTUVWXYZ*-"));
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

// Whether nine lines in ten hold the same number of a separator.
bool HasColumns(const Lines& lines) {
  if (lines.size() < 3) return false;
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

// What the lines are and how to read them, or nothing.
std::string DescribeRecords(const std::string& name, std::string_view head,
                            const KeyFormat& format) {
  const Lines lines =
      FirstLines(head, format.comment.empty() ? "#" : format.comment);
  const auto most_are = [&](auto is_such) {
    return 2 * std::ranges::count_if(lines, is_such) > std::ssize(lines);
  };
  if (most_are(IsHostsEntry)) {
    return "a hosts file: read its names with --separator space --comment '#' "
           "--column 2 --no-header";
  }
  if (most_are(IsHashAndCount)) {
    return "a HASH:count list: read its hashes with --separator : --column 1 "
           "--no-header";
  }
  if (lines.size() >= 2 && IsSequence(lines[1])) {
    if (lines[0].starts_with('>')) {
      return "FASTA: write its sequences or k-mers one per line";
    }
    if (lines[0].starts_with('@') && lines.size() >= 4 && lines[2][0] == '+') {
      return "FASTQ: write its sequences or k-mers one per line";
    }
  }
  if (format.form == KeyFormat::kLines &&
      (HasColumns(lines) || HasColumns(FirstLines(head, format.comment)) ||
       (format.kind == KeyKind::kStrings && HasTableSuffix(name)))) {
    return "a table: choose the keys' column with --column NAME, or with "
           "--column NUMBER --no-header";
  }
  return {};
}

}  // namespace

absl::Status CheckSignature(const std::string& name, std::string_view head,
                            const KeyFormat& format) {
  for (const Signature& signature : kSignatures) {
    if (head.starts_with(signature.bytes)) {
      return BadInput("%s is %s", name, signature.advice);
    }
  }
  if (format.form == KeyFormat::kRaw) {
    if (!IsAsciiLines(head)) return absl::OkStatus();
    return BadInput(
        "%s is text, not raw integers; for decimal ones use --key-type u64",
        name);
  }
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    return BadInput("%s is UTF-16; save it as UTF-8 (iconv -f UTF-16 -t UTF-8)",
                    name);
  }
  return absl::OkStatus();
}

absl::Status CheckLinesAreKeys(const std::string& name, std::string_view head,
                               const KeyFormat& format) {
  if (format.kind_is_stated && format.kind == KeyKind::kStrings) {
    return absl::OkStatus();
  }
  if (head.contains('\0') && format.form == KeyFormat::kLines) {
    return BadInput(
        "%s holds NUL bytes: save UTF-16 as UTF-8, read raw integers with "
        "--key-type binary, or take its lines as they are with --key-type text",
        name);
  }
  const std::string records = DescribeRecords(name, head, format);
  if (records.empty()) return absl::OkStatus();
  return BadInput(
      "%s looks like %s, or take whole lines as keys with --key-type text",
      name, records);
}

}  // namespace bloomlab
