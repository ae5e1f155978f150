// Our typed filter, one integer key at a time. It is a module because it is
// compiled as a user would compile it, and as the peers are.

#include <cstdint>
#include <span>

#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/filters/typed_filter.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab {
namespace {

template <class Layout, int kK, class Family>
class AnyTyped final : public AnyFilter {
 public:
  using Typed = TypedFilter<Layout, kK, Family>;

  static absl::StatusOr<std::unique_ptr<AnyFilter>> Create(
      const FilterSpec& spec, const BuildOptions& options) {
    BLOOMLAB_ASSIGN_OR_RETURN(
        Typed filter,
        Typed::Create({.num_bits = spec.num_bits, .seed = options.seed}));
    return std::make_unique<AnyTyped>(spec, std::move(filter));
  }

  static double Fpr(const FilterSpec& spec, uint64_t num_keys) {
    return (*FindLayout(spec.type->name))->IdealFpr(spec, num_keys);
  }

  static FilterSpec Spec() {
    static const AdapterType type(
        Layout::kTraits.name,
        {.build = kNativeBuild, .fpr = Fpr, .create = Create});
    return {&type, 0, kK, *FindStrategy(Family::kTraits.name)};
  }

  AnyTyped(const FilterSpec& spec, Typed filter)
      : AnyFilter(spec), filter_(std::move(filter)) {}

  std::span<const std::byte> bytes() const override {
    return std::as_bytes(filter_.dynamic().words());
  }
  void Clear() override { filter_.dynamic().Clear(); }

  // The batch forms fill the filter and check the answers.
  absl::Status Insert(KeyBatch keys, Api api) override {
    if (api == Api::kBatch) {
      filter_.dynamic().Insert(keys);
    } else {
      Typed filter = std::move(filter_);  // A local, as Boost's is.
      for (uint64_t key : keys.integers()) filter.Insert(key);
      filter_ = std::move(filter);
    }
    return absl::OkStatus();
  }

  void MayContain(KeyBatch keys, std::span<bool> answers,
                  Api api) const override {
    bool* found = answers.data();
    if (api == Api::kBatch) return filter_.dynamic().MayContain(keys, found);
    for (uint64_t key : keys.integers()) *found++ = filter_.MayContain(key);
  }

 private:
  Typed filter_;
};

template <class Layout, int kK>
void Add(std::vector<FilterSpec>& specs) {
  specs.push_back(AnyTyped<Layout, kK, typed::Xxh3>::Spec());
  specs.push_back(AnyTyped<Layout, kK, typed::FoldMul>::Spec());
  specs.push_back(AnyTyped<Layout, kK, typed::Aes>::Spec());
}

}  // namespace
}  // namespace bloomlab
HWY_AFTER_NAMESPACE();

// Those whose F is too high for the case are dropped before any timing.
void bloomlab::BloomlabAddPeers(std::string_view case_name, bool string_keys,
                                std::vector<FilterSpec>& specs) {
  if (string_keys || !case_name.ends_with("pct")) return;
  Add<typed::Split256, 8>(specs);
  Add<typed::Split512, 8>(specs);
  Add<typed::Sector512, 4>(specs);
  Add<typed::Sector512, 6>(specs);
  Add<typed::Block512, 4>(specs);
}
