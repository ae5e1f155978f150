#include "bloomlab/filters/filter_options.h"

#include "bloomlab/filters/sizing.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

absl::StatusOr<Sizing> Resolve(const FilterOptions& options) {
  BLOOMLAB_ASSIGN_OR_RETURN(
      const Strategy strategy,
      FindStrategy(options.hash, options.scheme, options.hash_bits));
  const Goal goal = {options.num_keys, options.fpr, options.num_bits,
                     options.k};
  if (options.layout.empty()) return SizeInDefaultLayout(goal, strategy);
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterType* type,
                            FindFilterType(options.layout));
  return type->Size(goal, strategy);
}

uint64_t DefaultSeed(const FilterSpec& spec) {
  const bool is_parquet = std::string_view(spec.type->name) == "split256" &&
                          spec.strategy == *FindStrategy("xxh64");
  return is_parquet ? 0 : kDefaultSeed;
}

}  // namespace bloomlab
