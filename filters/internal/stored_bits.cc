#include "bloomlab/filters/internal/stored_bits.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <vector>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

uint64_t StoredBytes(uint64_t num_bits) { return (num_bits + 63) / 64 * 8; }

// Unknown for a pipe.
std::optional<uint64_t> BytesLeft(std::streambuf& in) {
  const std::streampos here = in.pubseekoff(0, std::ios::cur, std::ios::in);
  if (here < 0) return std::nullopt;
  const std::streampos end = in.pubseekoff(0, std::ios::end, std::ios::in);
  if (end < 0) return std::nullopt;
  in.pubseekpos(here, std::ios::in);
  return end - here;
}

absl::Status CheckLength(uint64_t found_bytes, uint64_t stated_bytes) {
  if (found_bytes == stated_bytes) return absl::OkStatus();
  return absl::DataLossError(
      found_bytes < stated_bytes
          ? absl::StrFormat("the file is cut short: it has %d of the filter's "
                            "%d bytes",
                            found_bytes, stated_bytes)
          : absl::StrFormat("the file is padded: more data follows the "
                            "filter's %d bytes",
                            stated_bytes));
}

uint64_t Read(std::istream& in, void* bytes, uint64_t size) {
  in.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
  return in.gcount();
}

// Gathers chunks until the length is known to be right. Each is freed as it is
// copied, so the peak stays near the filter's size.
absl::StatusOr<Filter> ReadFromPipe(std::istream& in, uint64_t num_bytes,
                                    const FilterSpec& spec, uint64_t seed) {
  constexpr uint64_t kChunkBytes = 1 << 20;
  const auto chunk_bytes = [&](uint64_t offset) {
    return std::min(kChunkBytes, num_bytes - offset);
  };
  std::vector<std::unique_ptr<char[]>> chunks;
  uint64_t offset = 0;
  while (in && offset < num_bytes) {
    chunks.emplace_back(new (std::nothrow) char[chunk_bytes(offset)]);
    if (!chunks.back()) {
      return absl::ResourceExhaustedError("not enough memory for the filter");
    }
    offset += Read(in, chunks.back().get(), chunk_bytes(offset));
  }
  if (in.peek() != std::istream::traits_type::eof()) ++offset;
  BLOOMLAB_RETURN_IF_ERROR(CheckLength(offset, num_bytes));

  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, Filter::FromSpec(spec, seed));
  for (; !chunks.empty(); chunks.pop_back()) {
    offset = (chunks.size() - 1) * kChunkBytes;
    std::memcpy(&filter.mutable_words()[offset / 8], chunks.back().get(),
                chunk_bytes(offset));
  }
  return filter;
}

}  // namespace

std::string_view StoredBits(const Filter& filter) {
  return {reinterpret_cast<const char*>(filter.words().data()),
          StoredBytes(filter.num_bits())};
}

absl::StatusOr<Filter> ReadStoredBits(std::istream& in, const FilterSpec& spec,
                                      uint64_t seed) {
  BLOOMLAB_RETURN_IF_ERROR(spec.type->Check(spec));
  const uint64_t num_bytes = StoredBytes(spec.num_bits);
  const std::optional<uint64_t> left = BytesLeft(*in.rdbuf());
  if (!left) return ReadFromPipe(in, num_bytes, spec, seed);

  BLOOMLAB_RETURN_IF_ERROR(CheckLength(*left, num_bytes));
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, Filter::FromSpec(spec, seed));
  BLOOMLAB_RETURN_IF_ERROR(CheckLength(
      Read(in, filter.mutable_words().data(), num_bytes), num_bytes));
  return filter;
}

absl::StatusOr<std::unique_ptr<const Filter>> ViewStoredBits(
    std::string_view bytes, const FilterSpec& spec, uint64_t seed) {
  BLOOMLAB_RETURN_IF_ERROR(spec.type->Check(spec));
  BLOOMLAB_RETURN_IF_ERROR(
      CheckLength(bytes.size(), StoredBytes(spec.num_bits)));
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint64_t) != 0)
    return BadInput("a view needs bytes that start at a multiple of 8");
  return Filter::View(
      spec, seed,
      {reinterpret_cast<const uint64_t*>(bytes.data()), bytes.size() / 8});
}

}  // namespace bloomlab
