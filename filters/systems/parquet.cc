#include "bloomlab/filters/parquet.h"

#include <bit>
#include <bitset>
#include <istream>
#include <limits>
#include <optional>
#include <string_view>

#include "bloomlab/filters/internal/stored_bits.h"
#include "bloomlab/filters/systems/thrift_reader.h"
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

// Reads the header, skipping fields that later versions of Parquet may add.
absl::StatusOr<uint64_t> ReadNumBytes(std::istream& in) {
  ThriftReader thrift(in);
  std::optional<uint64_t> zigzag;
  std::bitset<5> has_first_member;  // By the union's field id, 2 to 4.
  thrift.ReadStruct([&](int64_t id, int type) {
    if (id == 1 && type == ThriftReader::kI32) {
      zigzag = thrift.ReadVarint();
    } else if (id >= 2 && id <= 4 && type == ThriftReader::kStruct) {
      thrift.ReadStruct([&](int64_t member, int member_type) {
        has_first_member[id] = member == 1;
        thrift.Skip(member_type);
      });
    } else {
      thrift.Skip(type);
    }
  });
  if (!zigzag) return BadInput("not a Parquet Bloom filter");
  if (in.eof()) {
    return absl::DataLossError("the file is cut short within its header");
  }
  if (*zigzag == 0 || *zigzag % (2 * kBlockBytes) != 0 ||
      *zigzag > std::numeric_limits<uint32_t>::max()) {
    return absl::DataLossError(
        "the header's size is not a positive multiple of 32 bytes below 2 GiB");
  }
  if (!in) return absl::DataLossError("the header is not valid Thrift");
  if (has_first_member.count() != 3) {
    return absl::UnimplementedError(
        "the header names another algorithm, hash or compression than "
        "uncompressed split blocks with xxHash");
  }
  return *zigzag / 2;
}

absl::Status CheckExportable(const Filter& filter) {
  const FilterSpec parquet = Resolve(ParquetOptions(kBlockBytes))->spec;
  if (&filter.layout() != parquet.type || filter.seed() != 0 ||
      filter.strategy() != parquet.strategy) {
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
  const int first = in.peek();
  if (in.eof()) return absl::DataLossError("the file is empty");
  // No Thrift field starts with the P of "PAR1".
  if (first == 'P' && in.ignore().get() == 'A' && in.get() == 'R') {
    return BadInput(
        "this is a whole Parquet table; a filter is the bloom_filter_length "
        "bytes at a column chunk's bloom_filter_offset");
  }
  if (first == 'P') return BadInput("not a Parquet Bloom filter");
  BLOOMLAB_ASSIGN_OR_RETURN(const uint64_t num_bytes, ReadNumBytes(in));
  return ReadStoredBits(in, Resolve(ParquetOptions(num_bytes))->spec,
                        /*seed=*/0);
}

}  // namespace bloomlab
