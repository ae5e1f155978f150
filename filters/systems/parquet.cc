#include "bloomlab/filters/parquet.h"

#include <bit>
#include <limits>
#include <string_view>

#include "bloomlab/filters/internal/stored_bits.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// BloomFilterHeader in Thrift's compact protocol: the size as a zigzag varint,
// then three unions, each holding its first and only defined member (split
// blocks, xxHash, uncompressed), then a stop byte.
constexpr char kSizeField = 0x15;
constexpr std::string_view kFixedFields = {
    "\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0\0", 13};

constexpr uint64_t kBlockBytes = 32;
constexpr uint64_t kArrowMaxBytes = uint64_t{128} << 20;

absl::Status CutHeader() {
  return absl::DataLossError("the file is cut short within its header");
}

absl::StatusOr<uint64_t> ReadNumBytes(std::istream& in) {
  uint64_t zigzag = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    const int byte = in.get();
    if (!in) return CutHeader();
    zigzag |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte >= 0x80) continue;
    if (zigzag == 0 || zigzag % (2 * kBlockBytes) != 0 ||
        zigzag > std::numeric_limits<uint32_t>::max()) {
      break;
    }
    return zigzag / 2;
  }
  return absl::DataLossError(
      "the header's size is not a positive multiple of 32 bytes below 2 GiB");
}

absl::Status CheckExportable(const Filter& filter) {
  const FilterOptions parquet = ParquetOptions(kBlockBytes);
  if (filter.layout().name != parquet.layout || filter.seed() != 0 ||
      filter.strategy() != *FindStrategy(parquet.hash, parquet.scheme)) {
    return BadInput(
        "Parquet's filter is split256, xxh64 (64 bits), remix, seed 0, but "
        "this one is %s; build it again from its keys",
        filter.Describe());
  }
  const uint64_t num_bytes = filter.num_bits() / 8;
  if (num_bytes > kArrowMaxBytes) {
    return BadInput("Arrow reads filters of up to 128 MiB, not of %d bytes",
                    num_bytes);
  }
  if (!std::has_single_bit(num_bytes)) {
    return BadInput(
        "Arrow reads only filters whose size is a power of two, not %d bytes; "
        "build it again with M = %d bits",
        num_bytes, std::bit_ceil(filter.num_bits()));
  }
  return absl::OkStatus();
}

}  // namespace

FilterOptions ParquetOptions(uint64_t num_bytes) {
  return {.num_bits = num_bytes * 8,
          .k = 8,
          .layout = "split256",
          .hash = "xxh64",
          .scheme = "remix",
          .seed = 0};
}

absl::StatusOr<std::string> ExportParquet(const Filter& filter) {
  BLOOMLAB_RETURN_IF_ERROR(CheckExportable(filter));
  const std::string_view bits = StoredBits(filter);
  std::string bytes(1, kSizeField);
  uint64_t zigzag = 2 * bits.size();
  for (; zigzag >= 0x80; zigzag >>= 7)
    bytes += static_cast<char>(zigzag | 0x80);
  bytes += static_cast<char>(zigzag);
  bytes.append(kFixedFields).append(bits);
  return bytes;
}

absl::StatusOr<Filter> ImportParquet(std::istream& in) {
  const int first = in.get();
  if (!in) return absl::DataLossError("the file is empty");
  if (first == 'P' && in.get() == 'A' && in.get() == 'R') {
    return BadInput(
        "this is a whole Parquet table; a filter is the bloom_filter_length "
        "bytes at a column chunk's bloom_filter_offset");
  }
  if (first != kSizeField) return BadInput("not a Parquet Bloom filter");
  BLOOMLAB_ASSIGN_OR_RETURN(const uint64_t num_bytes, ReadNumBytes(in));
  std::string fields(kFixedFields.size(), '\0');
  if (!in.read(fields.data(), kFixedFields.size())) return CutHeader();
  if (fields != kFixedFields) {
    return absl::UnimplementedError(
        "the header names another algorithm, hash or compression than "
        "uncompressed split blocks with xxHash");
  }
  return ReadStoredBits(in, ParquetOptions(num_bytes));
}

}  // namespace bloomlab
