#include "bloomlab/bench/keys/files/key_reader.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "bloomlab/bench/keys/files/file_form.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/bench/keys/files/text_parser.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A chunk and its keys stay in the L2 cache until the visitor has seen them.
constexpr size_t kChunkBytes = size_t{256} << 10;

std::span<char> AsChars(std::span<uint64_t> words) {
  return {reinterpret_cast<char*>(words.data()), words.size_bytes()};
}

}  // namespace

absl::Status KeyReader::ForEachBatch(const Visitor& visit) {
  BLOOMLAB_RETURN_IF_ERROR(file_.Start());
  if (format_.form == KeyFormat::kBlocks) return VisitBlocks(visit);
  BLOOMLAB_RETURN_IF_ERROR(CheckSignature(name(), file_.preview(), format_));
  return format_.form == KeyFormat::kRaw ? VisitRaw(visit) : VisitText(visit);
}

absl::Status KeyReader::VisitText(const Visitor& visit) {
  const auto parser = format_.form == KeyFormat::kTable
                          ? MakeTableParser(name(), format_)
                          : MakeLineParser(name(), format_);
  KeyBuffer numbers;
  std::string buffer;
  size_t carried = 0;  // The buffer starts with the line that the last one cut.
  for (bool last = false; !last;) {
    // CR and LF are not counted.
    if (carried >= kMaxKeyBytes + 2) {
      return BadInput("%s has a line of more than %d MiB, the limit for a key",
                      name(), kMaxKeyBytes >> 20);
    }
    // A long line doubles the buffer, so that it is scanned only a few times.
    const size_t size =
        std::min(carried + std::max(carried, kChunkBytes), kMaxKeyBytes + 2);
    if (buffer.size() < size) buffer.resize(size);
    BLOOMLAB_ASSIGN_OR_RETURN(const size_t count,
                              file_.Read({&buffer[carried], size - carried}));
    const std::string_view text(buffer.data(), carried + count);
    last = text.size() < size;

    BLOOMLAB_ASSIGN_OR_RETURN(const auto parsed, parser->Parse(text, last));
    absl::StatusOr<KeyBatch> keys = KeyBatch(parsed.keys);
    if (size_t bad = 0; kind() != KeyKind::kStrings) {
      keys = ParseNumbers(kind(), parsed.keys, numbers, bad);
      if (!keys.ok()) return parser->Locate(bad, keys.status());
    }
    if (!keys->empty()) BLOOMLAB_RETURN_IF_ERROR(visit(*keys));
    carried = text.size() - parsed.num_bytes;
    std::shift_left(buffer.data(), buffer.data() + text.size(),
                    static_cast<ptrdiff_t>(parsed.num_bytes));
  }
  return absl::OkStatus();
}

absl::Status KeyReader::VisitRaw(const Visitor& visit) {
  const size_t key_bytes = KeyBytes(kind());
  KeyBuffer keys;
  keys.integers.resize(kChunkBytes / sizeof(uint64_t));
  for (size_t size = kChunkBytes; size == kChunkBytes;) {
    BLOOMLAB_ASSIGN_OR_RETURN(size, file_.Read(AsChars(keys.integers)));
    if (size % key_bytes != 0) {
      return BadInput("%s is not a whole number of %d-byte keys: %d left over",
                      name(), key_bytes, size % key_bytes);
    }
    if (size == 0) break;
    BLOOMLAB_RETURN_IF_ERROR(
        visit(PackedNumbers(kind(), size / key_bytes, keys)));
  }
  return absl::OkStatus();
}

// Only bloomlab writes this form, so its numbers are trusted.
absl::Status KeyReader::VisitBlocks(const Visitor& visit) {
  KeyBuffer block;
  std::vector<uint64_t>& offsets = block.integers;
  for (;;) {
    uint64_t count = 0;
    BLOOMLAB_RETURN_IF_ERROR(file_.Read(AsChars({&count, 1})).status());
    if (count == 0) return absl::OkStatus();
    offsets.resize(count + 1);
    BLOOMLAB_RETURN_IF_ERROR(file_.Read(AsChars(offsets)).status());
    block.bytes.resize(offsets.back());
    BLOOMLAB_RETURN_IF_ERROR(file_.Read(block.bytes).status());
    block.strings.resize(count);
    for (size_t i = 0; i < count; ++i) {
      block.strings[i] = {&block.bytes[offsets[i]],
                          &block.bytes[offsets[i + 1]]};
    }
    BLOOMLAB_RETURN_IF_ERROR(visit(block.strings));
  }
}

}  // namespace bloomlab
