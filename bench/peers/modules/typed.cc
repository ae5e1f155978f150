// Our typed filter, one integer key at a time. It is a module because it is
// compiled as a user would compile it, and as the peers are.

#include <cstdint>

#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/filters/typed_filter.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab {
namespace {

template <class Layout, int kK, class Family>
class TypedContender final : public Contender {
 public:
  using Typed = TypedFilter<Layout, kK, Family>;

  static absl::StatusOr<std::unique_ptr<Contender>> Create(uint64_t num_bits) {
    BLOOMLAB_ASSIGN_OR_RETURN(Typed filter,
                              Typed::Create({.num_bits = num_bits}));
    return std::make_unique<TypedContender>(std::move(filter));
  }

  explicit TypedContender(Typed filter)
      : Contender({.library = kOwnLibrary,
                   .layout = filter.dynamic().layout().name,
                   .hash = filter.dynamic().strategy().hash->name,
                   .scheme = SchemeName(Scheme::kRemix),
                   .target = kNativeTarget,
                   .num_bits = filter.dynamic().num_bits(),
                   .k = kK}),
        filter_(std::move(filter)) {}

  double ModelFpr(uint64_t num_keys) const override {
    return ExactFpr(filter_.dynamic().geometry(), num_keys);
  }

  void Clear() override { filter_.dynamic().Clear(); }

  // The batch forms fill the filter and check the answers.
  void Insert(KeyBatch keys, Api api) override {
    if (api == Api::kBatch) return filter_.dynamic().Insert(keys);
    Typed filter = std::move(filter_);  // A local, as Boost's is.
    for (uint64_t key : keys.integers()) filter.Insert(key);
    filter_ = std::move(filter);
  }

  void Lookup(KeyBatch keys, Api api, bool* found) const override {
    if (api == Api::kBatch) return filter_.dynamic().MayContain(keys, found);
    for (uint64_t key : keys.integers()) *found++ = filter_.MayContain(key);
  }

 private:
  Typed filter_;
};

template <class Layout, int kK>
void Add(std::vector<Entrant>& entrants) {
  for (const auto create : {TypedContender<Layout, kK, typed::Xxh3>::Create,
                            TypedContender<Layout, kK, typed::FoldMul>::Create,
                            TypedContender<Layout, kK, typed::Aes>::Create}) {
    entrants.push_back({create, {Api::kSingle}});
  }
}

}  // namespace
}  // namespace bloomlab
HWY_AFTER_NAMESPACE();

// Those whose F is too high for the case are weeded out before any timing.
void bloomlab::BloomlabAddEntrants(std::string_view case_name, bool string_keys,
                                   std::vector<Entrant>& entrants) {
  if (string_keys || !case_name.ends_with("pct")) return;
  Add<typed::Split256, 8>(entrants);
  Add<typed::Split512, 8>(entrants);
  Add<typed::Sector512, 4>(entrants);
  Add<typed::Sector512, 6>(entrants);
  Add<typed::Block512, 4>(entrants);
}
