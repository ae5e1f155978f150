#include "bloomlab/filters/layout.h"

#include "bloomlab/hashing/status.h"

namespace bloomlab {

absl::Status Layout::CheckK(int k) const {
  const int step = k_step();
  if (k >= step && k <= max_k && k % step == 0) return absl::OkStatus();
  if (step == max_k) return BadInput("%s needs K = %d, not %d", name, step, k);
  if (step == 1)
    return BadInput("%s needs K from 1 to %d, not %d", name, max_k, k);
  return BadInput("%s needs K to be a multiple of %d up to %d, not %d", name,
                  step, max_k, k);
}

absl::StatusOr<Geometry> Layout::MakeGeometry(uint64_t num_bits, int k) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckK(k));
  const uint64_t step = bits_step(k);
  if (num_bits < step) {
    return BadInput("%s needs M of at least %d bits, not %d", name, step,
                    num_bits);
  }
  if (num_bits > kMaxBits) {
    return BadInput("M = %d bits is past the limit of 2^40 (128 GiB)",
                    num_bits);
  }
  if (num_bits % step != 0) {
    return BadInput("%s needs M to be a multiple of %d bits, not %d", name,
                    step, num_bits);
  }
  const uint64_t blocks = blocked() ? num_bits / block_bits : 1;
  const int num_groups = groups == kOnePerDraw ? k : groups;
  return Geometry{.blocks = blocks,
                  .groups = num_groups,
                  .lanes = lanes,
                  .lane_bits = num_bits / blocks / num_groups / lanes,
                  .k = k};
}

absl::StatusOr<const Layout*> FindLayout(std::string_view name) {
  std::vector<std::string> known;
  for (const Layout* layout : Layouts()) {
    if (layout->name == name) return layout;
    known.emplace_back(layout->name);
  }
  return UnknownName("layout", name, known);
}

}  // namespace bloomlab
