#include "bloomlab/filters/typed_filter.h"

#include "bloomlab/hashing/internal/status.h"

absl::Status bloomlab::CheckTyped(const Filter& filter, const char* layout,
                                  int k, const char* hash) {
  if (hash == nullptr) hash = filter.strategy().hash->name.c_str();
  const Strategy strategy = {*FindHash(hash), Scheme::kRemix, 64};
  if (filter.spec() ==
      FilterSpec{*FindFilterType(layout), filter.num_bits(), k, strategy}) {
    return absl::OkStatus();
  }
  return BadInput(
      "the type needs %s, K = %d, %s (64 bits), remix; the filter is %s",
      layout, k, hash, filter.Describe());
}
