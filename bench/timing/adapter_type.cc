#include "bloomlab/bench/timing/adapter_type.h"

#include <map>
#include <span>

#include "bloomlab/filters/filter.h"

namespace bloomlab {
namespace {

class HashesFilter final : public AnyFilter {
 public:
  HashesFilter(const FilterSpec& spec, Filter filter)
      : AnyFilter(spec), filter_(std::move(filter)) {}

  // Fails only where Insert has failed before.
  void MayContain(KeyBatch keys, std::span<bool> found, Api) const override {
    filter_.MayContainHashes(keys.integers(), found).IgnoreError();
  }
  absl::Status Insert(KeyBatch keys, Api) override {
    return filter_.InsertHashes(keys.integers());
  }
  void Clear() override { filter_.Clear(); }
  std::span<const std::byte> bytes() const override {
    return std::as_bytes(filter_.words());
  }

 private:
  Filter filter_;
};

}  // namespace

FilterSpec OnReadyMadeHashes(const FilterSpec& spec) {
  static const Hash none = {.name = "none"};
  static std::map<const FilterType*, AdapterType> types;
  const auto original = [type = spec.type](const FilterSpec& s) {
    return FilterSpec{type, s.num_bits, s.parameter, {Hashes().front()}};
  };
  const Adapter adapter = {
      .fpr =
          [original](const FilterSpec& s, uint64_t num_keys) {
            return original(s).type->IdealFpr(original(s), num_keys);
          },
      .create = [original](const FilterSpec& s, const BuildOptions& options)
          -> absl::StatusOr<std::unique_ptr<AnyFilter>> {
        BLOOMLAB_ASSIGN_OR_RETURN(
            Filter filter,
            Filter::FromSpec(original(s), options.seed, *options.target));
        return std::make_unique<HashesFilter>(s, std::move(filter));
      }};
  const auto place = types.try_emplace(spec.type, spec.type->name, adapter);
  return {&place.first->second, spec.num_bits, spec.parameter, {&none}};
}

}  // namespace bloomlab
