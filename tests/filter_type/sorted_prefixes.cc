// A filter type that is no Bloom filter: it is built once, and fills up. Linked
// with the commands, it shows that a new type needs no other change.
//
// It keeps the top B bits of each key's hash in a sorted array of 32-bit slots,
// so F = 1 - (1 - 2^-B)^N.

#include <algorithm>
#include <cmath>
#include <vector>

#include "bloomlab/filters/filter_type.h"
#include "bloomlab/hashing/internal/draws.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr uint64_t kSlotBits = 32;

class SortedPrefixes final : public AnyFilter {
 public:
  SortedPrefixes(const FilterSpec& spec, const BuildOptions& options)
      : AnyFilter(spec),
        draws_(spec.strategy, options.seed, {}, *options.target) {}

  absl::Status Fill(KeyStream keys) {
    keys([&](KeyBatch batch) { slots_.append_range(PrefixesOf(batch)); });
    std::ranges::sort(slots_);
    slots_.erase(std::ranges::unique(slots_).begin(), slots_.end());
    if (slots_.size() * kSlotBits <= spec().num_bits) return absl::OkStatus();
    return absl::ResourceExhaustedError("the filter is full");
  }

  void MayContain(KeyBatch keys, std::span<bool> found, Api) const override {
    std::ranges::transform(PrefixesOf(keys), found.begin(), [&](auto prefix) {
      return std::ranges::binary_search(slots_, prefix);
    });
  }

  void Clear() override { slots_.clear(); }
  std::span<const std::byte> bytes() const override {
    return std::as_bytes(std::span(slots_));
  }

 private:
  std::vector<uint64_t> PrefixesOf(KeyBatch keys) const {
    std::vector<uint64_t> hashes(keys.size());
    draws_.hash()(keys, hashes.data());
    for (uint64_t& hash : hashes) hash >>= 64 - spec().parameter;
    return hashes;
  }

  Draws draws_;
  std::vector<uint32_t> slots_;
};

class SortedPrefixesType final : public FilterType {
 public:
  SortedPrefixesType()
      : FilterType({.name = "sorted-prefixes",
                    .summary = "a sorted array of the keys' hash prefixes",
                    .parameter_name = "B",
                    .max_parameter = kSlotBits,
                    .fills_up = true}) {}

  uint64_t BitsStep(int /*parameter*/) const override { return kSlotBits; }

  absl::Status CheckStrategy(const Strategy& strategy) const override {
    if (strategy.scheme == Scheme::kRemix) return absl::OkStatus();
    return BadInput("%s takes one hash per key, so only remix", name);
  }

  double IdealFpr(const FilterSpec& spec, uint64_t num_keys) const override {
    return -std::expm1(static_cast<double>(num_keys) *
                       std::log1p(-std::ldexp(1.0, -spec.parameter)));
  }

  absl::StatusOr<Sizing> Size(const Goal& goal,
                              const Strategy& strategy) const override {
    BLOOMLAB_RETURN_IF_ERROR(CheckGoal(goal, strategy));
    const uint64_t slots = goal.num_bits.value_or(kMaxBits) / kSlotBits;
    const uint64_t num_keys = goal.num_keys.value_or(slots);
    const uint64_t used = goal.fpr ? std::max<uint64_t>(num_keys, 1) : slots;
    const int most = goal.k.value_or(max_parameter);
    for (int bits = goal.fpr && !goal.k ? 1 : most; bits <= most; ++bits) {
      const FilterSpec spec = {this, used * kSlotBits, bits, strategy};
      const double fpr = PromisedFpr(spec, num_keys);
      if (num_keys <= slots && fpr <= goal.fpr.value_or(1))
        return Sizing{spec, num_keys, fpr};
    }
    return BadInput("%s cannot hold N = %d within that goal", name, num_keys);
  }

  absl::StatusOr<std::unique_ptr<AnyFilter>> BuildFromStream(
      const FilterSpec& spec, const BuildOptions& options,
      KeyStream keys) const override {
    BLOOMLAB_RETURN_IF_ERROR(Check(spec));
    auto filter = std::make_unique<SortedPrefixes>(spec, options);
    BLOOMLAB_RETURN_IF_ERROR(filter->Fill(keys));
    return filter;
  }
};

const absl::Status kRegistered = RegisterFilterType(*new SortedPrefixesType);

}  // namespace
}  // namespace bloomlab
