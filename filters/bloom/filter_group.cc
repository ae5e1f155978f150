#include "bloomlab/filters/filter_group.h"

#include <ranges>

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

// Filters that one kernel call serves.
struct FilterGroup::Run {
  const Core* first;
  std::vector<Site> sites;
};

FilterGroup::FilterGroup(std::vector<const Filter*> filters)
    : size_(filters.size()) {
  const auto differ_only_in_size = [](const Filter* a, const Filter* b) {
    return a->strategy().scheme == Scheme::kRemix &&
           a->strategy() == b->strategy() && a->seed() == b->seed() &&
           a->core_.kernels == b->core_.kernels && a->k() == b->k();
  };
  for (const auto alike : filters | std::views::chunk_by(differ_only_in_size)) {
    Run& run = runs_.emplace_back(&alike.front()->core_);
    for (const Filter* filter : alike)
      run.sites.push_back(SiteOf(filter->core_));
  }
}

FilterGroup::FilterGroup(FilterGroup&&) noexcept = default;
FilterGroup& FilterGroup::operator=(FilterGroup&&) noexcept = default;
FilterGroup::~FilterGroup() = default;

template <class Key>
absl::Status FilterGroup::AskAll(Key key, std::span<bool> found) const {
  if (found.size() != size_) [[unlikely]] {
    return BadInput("there are %d filters, but %d places for their answers",
                    size_, found.size());
  }
  bool* next = found.data();
  for (const auto& [core, sites] : runs_) {
    const KeyCalls<Key>& calls = CallsFor<Key>(*core);
    if (sites.size() == 1) {
      *next = calls.lookup(*core, key);
    } else {
      core->kernels->lookup_hash_in_each(calls.hash(*core, key),
                                         core->draws.ranges().k, sites, next);
    }
    next += sites.size();
  }
  return absl::OkStatus();
}

absl::Status FilterGroup::MayContain(uint64_t key,
                                     std::span<bool> found) const {
  return AskAll(key, found);
}

absl::Status FilterGroup::MayContain(std::string_view key,
                                     std::span<bool> found) const {
  return AskAll(key, found);
}

}  // namespace bloomlab
