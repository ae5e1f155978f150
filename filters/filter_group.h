// Hashes a key once and asks many filters, as an LSM tree or a Parquet reader
// does.
//
//   const FilterGroup group({&monday, &tuesday, &wednesday});
//   std::array<bool, 3> found;
//   group.MayContain("apple", found).IgnoreError();

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bloomlab/filters/filter.h"

namespace bloomlab {

// Any filters will do. Neighbours that differ only in size share one hash of
// the key. Safe from many threads.
class FilterGroup {
 public:
  // The filters must stay where they are while the group is used. It sees keys
  // that they gain later.
  explicit FilterGroup(std::vector<const Filter*> filters);
  FilterGroup(FilterGroup&&) noexcept;
  FilterGroup& operator=(FilterGroup&&) noexcept;
  ~FilterGroup();

  // found[i] is filter i's answer. Fails unless there is one per filter.
  absl::Status MayContain(uint64_t key, std::span<bool> found) const;
  absl::Status MayContain(std::string_view key, std::span<bool> found) const;
  absl::Status MayContain(LossyKey auto, std::span<bool>) const = delete;

 private:
  struct Run;

  template <class Key>
  absl::Status AskAll(Key key, std::span<bool> found) const;

  std::vector<Run> runs_;
  size_t size_;
};

}  // namespace bloomlab
