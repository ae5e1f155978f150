#include "bloomlab/bench/keys/files/key_reader.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <span>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "bloomlab/bench/keys/files/file_kind.h"
#include "bloomlab/bench/keys/files/line_ends.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A chunk and its keys stay in the L2 cache until the visitor has seen them.
constexpr size_t kChunkBytes = size_t{256} << 10;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The nonempty lines of `text`, which ends with a line end. They are valid
// until the next call.
class LineSplitter {
 public:
  std::span<const std::string_view> Split(std::string_view text) {
    MarkLineEnds(text, marks_);
    size_t count = 0;
    const char* line = text.data();
    for (size_t word = 0; word < marks_.size(); ++word) {
      if (lines_.size() < count + 64) lines_.resize(2 * count + 64);
      for (uint64_t ends = marks_[word]; ends != 0; ends &= ends - 1) {
        const char* end = text.data() + 64 * word + std::countr_zero(ends);
        lines_[count] = {line, end};
        count += end != line;
        line = end + 1;
      }
    }
    if (text.find(kByteOrderMark) != std::string_view::npos) {
      count = DropByteOrderMarks(count);
    }
    return {lines_.data(), count};
  }

 private:
  // Files that were joined have a mark on the first line of each. Returns how
  // many of the `count` lines are left.
  size_t DropByteOrderMarks(size_t count) {
    size_t kept = 0;
    for (std::string_view line : std::span(lines_).first(count)) {
      if (line.starts_with(kByteOrderMark)) {
        line.remove_prefix(kByteOrderMark.size());
      }
      if (!line.empty()) lines_[kept++] = line;
    }
    return kept;
  }

  std::vector<uint64_t> marks_;
  std::vector<std::string_view> lines_;
};

std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && absl::ascii_isblank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && absl::ascii_isblank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

// Turns a file's lines, chunk after chunk, into keys.
class LineParser {
 public:
  LineParser(const std::string& name, bool as_integers)
      : name_(name), as_integers_(as_integers) {}

  absl::StatusOr<KeyBatch> Parse(std::string_view text) {
    const std::span<const std::string_view> lines = splitter_.Split(text);
    if (!as_integers_) return KeyBatch(lines);
    integers_.clear();
    for (const std::string_view line : lines) {
      const std::string_view digits = TrimBlanks(line);
      if (digits.empty()) continue;
      const char* const last = digits.data() + digits.size();
      const auto [end, error] =
          std::from_chars(digits.data(), last, integers_.emplace_back());
      if (error != std::errc() || end != last) return BadInteger(text, line);
    }
    lines_before_ += std::count(text.begin(), text.end(), '\n');
    return KeyBatch(integers_);
  }

 private:
  absl::Status BadInteger(std::string_view text, std::string_view line) const {
    const uint64_t number =
        lines_before_ + std::count(text.data(), line.data(), '\n') + 1;
    return BadInput(
        "%s, line %d: %s is not a decimal integer from 0 to 2^64 - 1%s", name_,
        number, QuoteKey(line),
        number == 1 ? "; if it is a table's header, use --column" : "");
  }

  std::string name_;
  bool as_integers_;
  LineSplitter splitter_;
  std::vector<uint64_t> integers_;
  uint64_t lines_before_ = 0;
};

absl::Status VisitLines(InputFile& file, std::optional<KeyType> type,
                        const KeyReader::Visitor& visit) {
  LineParser parser(file.name(), type == KeyType::kU64);
  std::string buffer;  // Starts with the line that the last chunk cut.
  size_t carried = 0;
  for (bool first = true, last = false; !last; first = false) {
    if (carried > kMaxKeyBytes) {
      return BadInput("%s has a line of more than %d MiB, the limit for a key",
                      file.name(), kMaxKeyBytes >> 20);
    }
    buffer.resize(carried + kChunkBytes);
    BLOOMLAB_ASSIGN_OR_RETURN(const size_t count,
                              file.Read(std::span(buffer).subspan(carried)));
    last = count < kChunkBytes;
    buffer.resize(carried + count);
    if (first) {
      BLOOMLAB_RETURN_IF_ERROR(CheckFileKind(file.name(), buffer, type));
    }
    if (last) buffer += '\n';

    const std::string_view text = buffer;
    const size_t end = text.substr(carried).find_last_of("\r\n");
    const size_t whole = end == std::string_view::npos ? 0 : carried + end + 1;
    BLOOMLAB_ASSIGN_OR_RETURN(const KeyBatch keys,
                              parser.Parse(text.substr(0, whole)));
    if (!keys.empty()) BLOOMLAB_RETURN_IF_ERROR(visit(keys));
    carried = buffer.size() - whole;
    if (whole > 0) std::memmove(buffer.data(), buffer.data() + whole, carried);
  }
  return absl::OkStatus();
}

absl::Status VisitBinary(InputFile& file, const KeyReader::Visitor& visit) {
  std::vector<uint64_t> keys(kChunkBytes / sizeof(uint64_t));
  char* const bytes = reinterpret_cast<char*>(keys.data());
  for (bool first = true, last = false; !last; first = false) {
    BLOOMLAB_ASSIGN_OR_RETURN(const size_t count,
                              file.Read({bytes, kChunkBytes}));
    last = count < kChunkBytes;
    if (first) {
      BLOOMLAB_RETURN_IF_ERROR(
          CheckFileKind(file.name(), {bytes, count}, KeyType::kBinary));
    }
    if (const size_t left = count % sizeof(uint64_t); left != 0) {
      return BadInput("%s is not a whole number of 8-byte keys: %d left over",
                      file.name(), left);
    }
    if (count == 0) break;
    BLOOMLAB_RETURN_IF_ERROR(
        visit(KeyBatch(keys).Slice(0, count / sizeof(uint64_t))));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<KeyType> FindKeyType(std::string_view name) {
  if (name == "text") return KeyType::kText;
  if (name == "u64") return KeyType::kU64;
  if (name == "binary") return KeyType::kBinary;
  return UnknownName("key type", name, {"text", "u64", "binary"});
}

absl::StatusOr<KeyReader> KeyReader::Open(const std::string& path,
                                          std::optional<KeyType> type) {
  BLOOMLAB_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  return KeyReader(std::move(file), type);
}

absl::Status KeyReader::ForEachBatch(const Visitor& visit) {
  const bool binary = type_ == KeyType::kBinary;
  // Raw integers may start like gzip by chance, so there the name decides.
  BLOOMLAB_RETURN_IF_ERROR(file_.Start(/*unpack=*/!binary ||
                                       name().ends_with(".gz") ||
                                       name() == InputFile::kStandardInput));
  return binary ? VisitBinary(file_, visit) : VisitLines(file_, type_, visit);
}

std::string QuoteKey(std::string_view key) {
  constexpr size_t kBytesShown = 80;
  const std::string shown(key.substr(0, kBytesShown));
  return '"' + absl::Utf8SafeCHexEscape(shown) +
         (key.size() > kBytesShown ? "\"..." : "\"");
}

}  // namespace bloomlab
