// Parquet's Bloom filter, which is `split256` with `xxh64` and seed 0, in the
// form in which a Parquet file embeds it: a Thrift header, then the bits.
//
//   absl::StatusOr<Filter> filter = Filter::Create(ParquetOptions(1024));
//   filter->Insert("hello");
//   absl::StatusOr<std::string> bytes = ExportParquet(*filter);
//
// A key is a value's plain bytes: INT64 is an integer key, and so are a
// DOUBLE's bits; INT32 and FLOAT are strings of 4 bytes. The form has no
// checksum, so damage to its bits goes unseen.

#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

FilterOptions ParquetOptions(uint64_t num_bytes);

// Fails unless Arrow could read the result: the size must be a power of two
// from 32 bytes to 128 MiB.
absl::StatusOr<std::string> ExportParquet(const Filter& filter);

// Reads to the end of the stream, and takes any whole number of blocks.
absl::StatusOr<Filter> ImportParquet(std::istream& in);

}  // namespace bloomlab
