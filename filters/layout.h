// The Bloom filter types. A layout says where a key's K bits may lie, and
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
// but this geometry, so a new layout needs no code for them.

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter_type.h"

namespace bloomlab {

struct DrawRanges;
struct Kernels;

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

  constexpr bool blocked() const { return block_bits != kWholeFilter; }
};

class Layout final : public FilterType {
 public:
  using KernelsOn = const Kernels*(const Target& target,
                                   const DrawRanges& ranges);

  Layout(const LayoutTraits& traits, KernelsOn* kernels_on);

  bool blocked() const { return traits.blocked(); }

  // Requires a spec that passes Check().
  Geometry GeometryOf(const FilterSpec& spec) const;
  // Fails, with the reason, unless K and M are valid as they stand.
  absl::StatusOr<Geometry> MakeGeometry(uint64_t num_bits, int k) const;

  uint64_t BitsStep(int k) const override;
  double IdealFpr(const FilterSpec& spec, uint64_t num_keys) const override;
  FprModel Model(const FilterSpec& spec, uint64_t num_keys) const override;
  // The floor is an estimate for `double`, `enhanced` and the division family.
  double PromisedFpr(const FilterSpec& spec, uint64_t num_keys) const override;
  absl::StatusOr<std::unique_ptr<AnyFilter>> BuildFromStream(
      const FilterSpec& spec, const BuildOptions& options,
      KeyStream keys) const override;
  const Layout* AsBloom() const override { return this; }

  const LayoutTraits traits;
  KernelsOn* const kernels_on;
};

// The Bloom layouts among FilterTypes().
std::vector<const Layout*> Layouts();
absl::StatusOr<const Layout*> FindLayout(std::string_view name);

}  // namespace bloomlab
