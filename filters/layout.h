// Layouts and their registry. A layout says where a key's K bits may lie, and
// every one of them is a case of the same nesting:
//
//   filter:  | block | block | block | ...     a key picks one block,
//   block:   | group | group | ...             uses every group of it,
//   group:   | lane | lane | ...               picks one lane in each group,
//   lane:    | bit | bit | ...                 and sets K / groups bits there.
//
// Draw j belongs to group j % groups. It ranges over the group's bits: the
// first draw of a group picks the lane and a bit, the later ones only a bit.
// The F models, the sizing and the reference filter of the tests read nothing
// but this geometry, so a new layout gets them for free.

#ifndef BLOOMLAB_FILTERS_LAYOUT_H_
#define BLOOMLAB_FILTERS_LAYOUT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace bloomlab {

inline constexpr uint64_t kMaxBits = uint64_t{1} << 40;  // 128 GiB
inline constexpr uint64_t kMaxKeys = uint64_t{1} << 40;
inline constexpr int kMaxK = 128;

// A layout at a given M and K.
struct Geometry {
  uint64_t blocks;  // 1 where the layout is not blocked.
  int groups;
  int lanes;
  uint64_t lane_bits;
  int k;

  int draws_per_group() const { return k / groups; }
  uint64_t group_bits() const { return lanes * lane_bits; }
  uint64_t block_bits() const { return groups * group_bits(); }
  uint64_t num_bits() const { return blocks * block_bits(); }

  friend bool operator==(const Geometry&, const Geometry&) = default;
};

// What a layout declares about itself.
struct LayoutTraits {
  static constexpr int kWholeFilter = 0;
  static constexpr int kOnePerDraw = 0;

  const char* name;
  const char* summary;  // One line, for `bloomlab list`.
  int block_bits = kWholeFilter;
  int groups = 1;  // Or kOnePerDraw.
  int lanes = 1;
  int max_k = kMaxK;
  // Under `remix`, all positions in a block come from the hash's low 32 bits
  // through Parquet's salts.
  bool parquet_salts = false;
};

struct Layout : LayoutTraits {
  bool blocked() const { return block_bits != kWholeFilter; }

  // Valid values of K are the multiples of this up to max_k.
  int k_step() const { return groups == kOnePerDraw ? 1 : groups; }
  // Valid values of M are the multiples of this up to kMaxBits.
  uint64_t bits_step(int k) const {
    if (blocked()) return block_bits;
    return groups == kOnePerDraw ? k : 1;
  }

  // Says why this layout cannot have that K, if it cannot.
  absl::Status CheckK(int k) const;
  // Fails, with the reason, unless K and M are valid as they stand.
  absl::StatusOr<Geometry> MakeGeometry(uint64_t num_bits, int k) const;
};

const std::vector<const Layout*>& Layouts();
absl::StatusOr<const Layout*> FindLayout(std::string_view name);

}  // namespace bloomlab

#endif  // BLOOMLAB_FILTERS_LAYOUT_H_
