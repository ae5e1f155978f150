// Saves and loads filters. docs/filter-files.md describes the format.
//
//   absl::Status saved =
//       SaveFilter(filter, "urls.bloom", {.key_kind = KeyKind::kStrings});
//   absl::StatusOr<Filter> loaded = LoadFilter("urls.bloom");
//
// A file that is cut, padded, damaged or of a newer version is refused with the
// reason, and memory is allocated only for bytes that the file holds.

#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bloomlab/filters/file_io.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/key_kind.h"

namespace bloomlab {

// What a file says beyond the filter itself.
struct FilterNotes {
  KeyKind key_kind = KeyKind::kUnknown;
  uint64_t num_keys = 0;  // The N that the filter was sized for; 0 if unknown.

  friend bool operator==(const FilterNotes&, const FilterNotes&) = default;
};

// Fails for a hash whose values may differ in another process, where the filter
// would deny keys that it holds.
absl::Status CheckSavable(const Hash& hash);

// Atomic: see WriteFile.
absl::Status SaveFilter(const Filter& filter, const std::filesystem::path& path,
                        const FilterNotes& notes = {},
                        IfExists if_exists = IfExists::kFail);

// A hash of your own must be registered first.
absl::StatusOr<Filter> LoadFilter(const std::filesystem::path& path,
                                  FilterNotes* notes = nullptr);

// The same bytes on a stream. A filter reaches to the end of its stream.
absl::Status WriteFilter(const Filter& filter, std::ostream& out,
                         const FilterNotes& notes = {});
absl::StatusOr<Filter> ReadFilter(std::istream& in,
                                  FilterNotes* notes = nullptr);

// A filter that reads its bits where they lie, and so cannot be changed.
using FilterView = std::shared_ptr<const Filter>;

// Whether to read all the bits for their checksum. Without, a view opens in
// constant time, and damage to its bits gives wrong answers; it still never
// reads out of bounds.
enum class Verify : bool { kNo, kYes };

// Views the bytes of a filter file, which must start at a multiple of 8 in
// memory (64 is fastest) and outlive the view.
absl::StatusOr<FilterView> ViewFilter(std::string_view bytes,
                                      FilterNotes* notes = nullptr,
                                      Verify verify = Verify::kYes);

// Views a file through mmap. SaveFilter may replace the file meanwhile, but
// nothing may cut it or write into it.
absl::StatusOr<FilterView> MapFilter(const std::filesystem::path& path,
                                     FilterNotes* notes = nullptr,
                                     Verify verify = Verify::kYes);

}  // namespace bloomlab
