#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "bloomlab/bench/keys/files/file_form.h"
#include "bloomlab/bench/keys/files/line_ends.h"
#include "bloomlab/bench/keys/files/text_parser.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

class LineParser final : public TextParser {
 public:
  LineParser(std::string name, KeyFormat format)
      : name_(std::move(name)), format_(std::move(format)) {}

  absl::StatusOr<Parsed> Parse(std::string_view text, bool last) override {
    if (std::exchange(first_, false)) {
      BLOOMLAB_RETURN_IF_ERROR(CheckLinesAreKeys(name_, text, format_));
    }
    text_ = last ? text : text.substr(0, text.find_last_of("\r\n") + 1);
    const bool unusual = MarkLineEnds(text_, marks_);
    std::span<std::string_view> lines = Split();
    if (unusual && !format_.kind_is_stated && HasForeignPart(lines)) {
      return BadInput(
          "%s has gzip data or UTF-16 after its plain text; convert each part "
          "before joining them",
          name_);
    }
    if (unusual || !format_.comment.empty()) lines = Clean(lines);
    if (format_.kind != KeyKind::kStrings) {  // Only numbers can be faulty.
      lines_before_ = lines_through_;
      lines_through_ += std::ranges::count(text_, '\n');
    }
    return Parsed{lines, text_.size()};
  }

  absl::Status Locate(size_t key, const absl::Status& fault) const override {
    const char line_end = text_.contains('\n') ? '\n' : '\r';
    const uint64_t number =
        lines_before_ + 1 +
        std::count(text_.data(), lines_[key].data(), line_end);
    return BadInput(
        "%s, line %d: %s%s", name_, number, fault.message(),
        number == 1 ? "; if it is a table's header, use --column" : "");
  }

 private:
  // The lines that are not empty.
  std::span<std::string_view> Split() {
    size_t count = 0;
    const char* const text = text_.data();
    const char* line = text;
    for (size_t word = 0; word < marks_.size(); ++word) {
      if (lines_.size() <= count + 64) lines_.resize(2 * count + 65);
      for (uint64_t ends = marks_[word]; ends != 0; ends &= ends - 1) {
        const char* end = text + 64 * word + std::countr_zero(ends);
        lines_[count] = {line, end};
        count += end != line;
        line = end + 1;
      }
    }
    lines_[count] = text_.substr(line - text);
    return {lines_.data(), count + !lines_[count].empty()};
  }

  bool HasForeignPart(std::span<const std::string_view> lines) const {
    return text_.contains('\0') &&
           (text_.contains("\x1f\x8b\x08") ||
            std::ranges::any_of(lines, [](std::string_view line) {
              return line.starts_with("\xff\xfe");
            }));
  }

  // Drops byte-order marks and comments.
  std::span<std::string_view> Clean(std::span<std::string_view> lines) const {
    size_t kept = 0;
    for (std::string_view line : lines) {
      if (line.starts_with(kByteOrderMark)) {
        line.remove_prefix(kByteOrderMark.size());
      }
      const bool is_comment =
          !format_.comment.empty() && line.starts_with(format_.comment);
      if (!line.empty() && !is_comment) lines[kept++] = line;
    }
    return lines.first(kept);
  }

  std::string name_;
  KeyFormat format_;
  bool first_ = true;
  std::string_view text_;
  uint64_t lines_before_ = 0;   // Before text_.
  uint64_t lines_through_ = 0;  // To its end.
  std::vector<uint64_t> marks_;
  std::vector<std::string_view> lines_;
};

}  // namespace

std::unique_ptr<TextParser> MakeLineParser(const std::string& name,
                                           const KeyFormat& format) {
  return std::make_unique<LineParser>(name, format);
}

}  // namespace bloomlab
