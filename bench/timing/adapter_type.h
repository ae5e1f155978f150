// Filter types that exist only to be timed, and are not registered.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter_type.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

inline constexpr std::string_view kOwnLibrary = "bloomlab";
// The `build` of what is compiled with -march=native.
inline constexpr std::string_view kNativeBuild = "native";

struct Adapter {
  std::string_view library = kOwnLibrary;
  std::string_view build = {};  // How it was compiled, if no Target decides.
  uint64_t bits_step = 512;
  // The F that its own library expects for that many keys.
  std::function<double(const FilterSpec&, uint64_t)> fpr;
  // An empty filter.
  std::function<absl::StatusOr<std::unique_ptr<AnyFilter>>(const FilterSpec&,
                                                           const BuildOptions&)>
      create;
};

class AdapterType final : public FilterType {
 public:
  AdapterType(const char* layout, Adapter adapter)
      : FilterType({.name = layout, .summary = "", .inserts = true}),
        adapter(std::move(adapter)) {}

  uint64_t BitsStep(int) const override { return adapter.bits_step; }
  double IdealFpr(const FilterSpec& spec, uint64_t num_keys) const override {
    return adapter.fpr(spec, num_keys);
  }
  absl::StatusOr<std::unique_ptr<AnyFilter>> BuildFromStream(
      const FilterSpec& spec, const BuildOptions& options,
      KeyStream keys) const override {
    BLOOMLAB_ASSIGN_OR_RETURN(auto filter, adapter.create(spec, options));
    absl::Status all;
    keys([&](KeyBatch some) { all.Update(filter->Insert(some, Api::kBatch)); });
    if (!all.ok()) return all;
    return filter;
  }

  const Adapter adapter;
};

// Null for a registered type.
inline const Adapter* AdapterOf(const FilterSpec& spec) {
  const auto* type = dynamic_cast<const AdapterType*>(spec.type);
  return type != nullptr ? &type->adapter : nullptr;
}

inline std::string_view LibraryOf(const FilterSpec& spec) {
  return AdapterOf(spec) != nullptr ? AdapterOf(spec)->library : kOwnLibrary;
}

// The spec's Bloom layout alone, with the hash "none": its keys must be random
// integers, which stand for ready-made hashes. Not thread-safe.
FilterSpec OnReadyMadeHashes(const FilterSpec& spec);

}  // namespace bloomlab
