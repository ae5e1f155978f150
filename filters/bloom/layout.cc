// The Bloom layouts behind the interface of filter_type.h.

#include "bloomlab/filters/layout.h"

#include <utility>

#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

class AnyBloom final : public AnyFilter {
 public:
  explicit AnyBloom(Filter filter)
      : AnyFilter(filter.spec()), filter_(std::move(filter)) {}

  void MayContain(KeyBatch keys, std::span<bool> found,
                  Api api) const override {
    bool* answer = found.data();
    if (api == Api::kBatch) return filter_.MayContain(keys, answer);
    keys.ForEach([&](auto key) { *answer++ = filter_.MayContain(key); });
  }

  absl::Status Insert(KeyBatch keys, Api api) override {
    if (api == Api::kBatch) {
      filter_.Insert(keys);
    } else {
      keys.ForEach([&](auto key) { filter_.Insert(key); });
    }
    return absl::OkStatus();
  }

  void Clear() override { filter_.Clear(); }
  std::span<const std::byte> bytes() const override {
    return std::as_bytes(filter_.words());
  }
  Filter* AsBloom() override { return &filter_; }

 private:
  Filter filter_;
};

}  // namespace

Layout::Layout(const LayoutTraits& traits, KernelsOn* kernels_on)
    : FilterType({.name = traits.name,
                  .summary = traits.summary,
                  .parameter_step = std::max(traits.groups, 1),
                  .max_parameter = traits.max_k,
                  .inserts = true,
                  .merges = true}),
      traits(traits),
      kernels_on(kernels_on) {}

uint64_t Layout::BitsStep(int k) const {
  if (blocked()) return traits.block_bits;
  return traits.groups == LayoutTraits::kOnePerDraw ? k : 1;
}

Geometry Layout::GeometryOf(const FilterSpec& spec) const {
  const uint64_t blocks = blocked() ? spec.num_bits / traits.block_bits : 1;
  const int groups = traits.groups == LayoutTraits::kOnePerDraw ? spec.parameter
                                                                : traits.groups;
  return {.blocks = blocks,
          .groups = groups,
          .lanes = traits.lanes,
          .lane_bits = spec.num_bits / blocks / groups / traits.lanes,
          .k = spec.parameter};
}

absl::StatusOr<Geometry> Layout::MakeGeometry(uint64_t num_bits, int k) const {
  const FilterSpec spec = {this, num_bits, k};
  BLOOMLAB_RETURN_IF_ERROR(Check(spec));
  return GeometryOf(spec);
}

double Layout::IdealFpr(const FilterSpec& spec, uint64_t num_keys) const {
  return ExactFpr(GeometryOf(spec), num_keys);
}

FprModel Layout::Model(const FilterSpec& spec, uint64_t num_keys) const {
  return ModelOf(GeometryOf(spec), num_keys);
}

absl::StatusOr<std::unique_ptr<AnyFilter>> Layout::BuildFromStream(
    const FilterSpec& spec, const BuildOptions& options, KeyStream keys) const {
  BLOOMLAB_ASSIGN_OR_RETURN(
      Filter filter, Filter::FromSpec(spec, options.seed, *options.target));
  keys([&](KeyBatch batch) {
    filter.InsertParallel(batch, options.num_threads);
  });
  return std::make_unique<AnyBloom>(std::move(filter));
}

std::vector<const Layout*> Layouts() {
  std::vector<const Layout*> layouts;
  for (const FilterType* type : FilterTypes()) {
    if (type->AsBloom() != nullptr) layouts.push_back(type->AsBloom());
  }
  return layouts;
}

absl::StatusOr<const Layout*> FindLayout(std::string_view name) {
  return FindByName("layout", name, Layouts());
}

}  // namespace bloomlab
