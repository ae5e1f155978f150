#include "bloomlab/bench/timing/filter_contender.h"

#include <algorithm>
#include <memory>
#include <set>
#include <vector>

#include "bloomlab/filters/bloom/fill.h"
#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

Identity IdentityOf(const Filter& filter, Input input) {
  const Strategy& strategy = filter.strategy();
  return {.library = kOwnLibrary,
          .layout = filter.layout().name,
          .hash = input == Input::kKeys ? strategy.hash->name : "none",
          .scheme = SchemeName(strategy.scheme),
          .target = filter.target().name,
          .num_bits = filter.num_bits(),
          .k = filter.k(),
          .hash_bits = strategy.hash_bits};
}

template <class Visit>
void ForEachKey(KeyBatch keys, Visit visit) {
  if (keys.has_strings()) {
    for (std::string_view key : keys.strings()) visit(key);
  } else {
    for (uint64_t key : keys.integers()) visit(key);
  }
}

}  // namespace

ContenderFactory FilterContender::Factory(const FilterOptions& options,
                                          Input input) {
  return [options, input](
             uint64_t num_bits) -> absl::StatusOr<std::unique_ptr<Contender>> {
    FilterOptions sized = options;
    sized.num_bits = num_bits;
    BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, Filter::Create(sized));
    if (input == Input::kHashes) {
      BLOOMLAB_RETURN_IF_ERROR(filter.InsertHashes({}));
    }
    return std::make_unique<FilterContender>(std::move(filter), input);
  };
}

FilterContender::FilterContender(Filter filter, Input input)
    : Contender(IdentityOf(filter, input)),
      filter_(std::move(filter)),
      input_(input) {}

double FilterContender::ModelFpr(uint64_t num_keys) const {
  return ExactFpr(filter_.geometry(), num_keys);
}

// The factory has seen that the scheme takes hashes.
void FilterContender::Insert(KeyBatch keys, Api api) {
  if (input_ == Input::kHashes) {
    filter_.InsertHashes(keys.integers()).IgnoreError();
  } else if (api == Api::kBatch) {
    filter_.Insert(keys);
  } else {
    ForEachKey(keys, [&](auto key) { filter_.Insert(key); });
  }
}

void FilterContender::Lookup(KeyBatch keys, Api api, bool* found) const {
  if (input_ == Input::kHashes) {
    filter_.MayContainHashes(keys.integers(), found).IgnoreError();
  } else if (api == Api::kBatch) {
    filter_.MayContain(keys, found);
  } else {
    ForEachKey(keys, [&](auto key) { *found++ = filter_.MayContain(key); });
  }
}

bool FilterContender::FollowsItsHash(KeyBatch absent_keys) {
  if (input_ == Input::kHashes) return false;
  const auto is_set = [&](uint64_t bit) {
    return ((filter_.words()[bit / 64] >> (bit % 64)) & 1) != 0;
  };
  const auto found = std::make_unique<bool[]>(absent_keys.size());
  Lookup(absent_keys, Api::kBatch, found.get());
  std::set<uint64_t> selected;
  const bool* answer = found.get();
  for (const std::vector<uint64_t>& bits : filter_.BitsOf(absent_keys)) {
    if (*answer++ != std::all_of(bits.begin(), bits.end(), is_set)) {
      return false;
    }
    selected.insert(bits.begin(), bits.end());
  }
  filter_.Clear();
  Insert(absent_keys, Api::kBatch);
  return std::all_of(selected.begin(), selected.end(), is_set) &&
         CountOnes(filter_.words(), 0, filter_.num_bits()) == selected.size();
}

}  // namespace bloomlab
