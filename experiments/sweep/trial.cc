#include "bloomlab/experiments/sweep/trial.h"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "bloomlab/experiments/run/parallel.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Keys stay in the cache between their making and their use.
constexpr uint64_t kBatchKeys = 2048;
// A filter beyond the caches takes keys fastest in long batches.
constexpr uint64_t kLargeFilterBits = uint64_t{1} << 28;
constexpr uint64_t kLargeBatchIntegers = 1 << 21;
constexpr uint64_t kLargeBatchStrings = 1 << 16;

constexpr uint64_t kNonMembersPerMember = 64;

enum SeedUse : uint8_t { kForFilter, kForKeys, kForOffset };

uint64_t WithText(uint64_t seed, std::string_view text) {
  for (const unsigned char byte : text) seed = DeriveSeed(seed, byte);
  return seed;
}

// A file's name must not matter, so the keys are no part of this.
uint64_t CellSeed(const Cell& cell) {
  uint64_t seed = WithText(cell.seed, cell.layout->name);
  seed = WithText(seed, cell.strategy.hash->name);
  seed = WithText(seed, SchemeName(cell.strategy.scheme));
  seed = DeriveSeed(seed, cell.strategy.hash_bits);
  seed = DeriveSeed(seed, cell.num_keys);
  seed = DeriveSeed(seed, cell.geometry.num_bits());
  return DeriveSeed(seed, cell.geometry.k);
}

// Saves the allocations, which would show in a trial of a tiny filter.
KeyBuffer& ThreadBuffer() {
  thread_local KeyBuffer buffer;
  return buffer;
}

// Visits every `step`-th batch from `first` on.
template <class Visit>
void ForEachBatch(const KeyRange& keys, uint64_t first, uint64_t step,
                  const OnProgress& on_progress, Visit visit) {
  constexpr uint64_t kKeysPerReport = 1 << 20;
  uint64_t unreported = 0;
  for (uint64_t i = first; i < keys.num_batches(); i += step) {
    const KeyBatch batch = keys.Batch(i, ThreadBuffer());
    visit(batch);
    unreported += batch.size();
    if (on_progress &&
        (unreported >= kKeysPerReport || i + step >= keys.num_batches())) {
      on_progress(static_cast<double>(unreported) /
                  static_cast<double>(keys.count));
      unreported = 0;
    }
  }
}

uint64_t CountPassing(const Filter& filter, const KeyRange& keys,
                      int num_threads, const OnProgress& on_progress) {
  const uint64_t parts = std::min<uint64_t>(num_threads, keys.num_batches());
  std::atomic<uint64_t> total = 0;
  ParallelFor(parts, num_threads, [&](uint64_t part) {
    uint64_t passing = 0;
    ForEachBatch(keys, part, parts, on_progress, [&](KeyBatch batch) {
      passing += filter.CountMayContain(batch);
    });
    total += passing;
    return absl::OkStatus();
  }).IgnoreError();
  return total;
}

}  // namespace

KeyBatch KeyRange::Batch(uint64_t index, KeyBuffer& buffer) const {
  return source->Get(seed, first + index * stride,
                     std::min(batch_size, count - index * batch_size), buffer);
}

OnProgress PartOf(const OnProgress& whole, double weight) {
  if (!whole) return {};
  return [&whole, weight](double share) { whole(weight * share); };
}

Trial::Trial(const Cell& cell, uint64_t index)
    : cell_(cell), seed_(DeriveSeed(CellSeed(cell), index)) {}

KeyRange Trial::FirstKeys(uint64_t count) const {
  return {.source = cell_.keys,
          .seed = DeriveSeed(seed_, kForKeys),
          .first = 0,
          .count = count,
          .batch_size = kBatchKeys,
          .stride = kBatchKeys};
}

KeyRange Trial::NonMembers(uint64_t count) const {
  const uint64_t window = std::clamp(kNonMembersPerMember * cell_.num_keys,
                                     count, cell_.max_queries());
  KeyRange keys = FirstKeys(count);
  const uint64_t gap = (window - count) / keys.num_batches();
  keys.first = cell_.num_keys + DeriveSeed(seed_, kForOffset) % (gap + 1);
  keys.stride += gap;
  return keys;
}

absl::StatusOr<Filter> Trial::Build(int num_threads,
                                    const OnProgress& on_progress) const {
  BLOOMLAB_ASSIGN_OR_RETURN(
      Filter filter,
      Filter::Create({.num_bits = cell_.geometry.num_bits(),
                      .k = cell_.geometry.k,
                      .layout = cell_.layout->name,
                      .hash = cell_.strategy.hash->name,
                      .scheme = SchemeName(cell_.strategy.scheme),
                      .seed = DeriveSeed(seed_, kForFilter),
                      .hash_bits = cell_.strategy.hash_bits,
                      .target = cell_.target->name}));
  KeyRange members = Members();
  const bool large = filter.num_bits() >= kLargeFilterBits;
  if (large) {
    members.stride = members.batch_size =
        cell_.keys->has_strings() ? kLargeBatchStrings : kLargeBatchIntegers;
  }
  ForEachBatch(members, 0, 1, on_progress, [&](KeyBatch batch) {
    filter.InsertParallel(batch, large ? num_threads : 1);
  });
  return filter;
}

absl::StatusOr<Trial::Result> Trial::Run(uint64_t queries, int num_threads,
                                         const OnProgress& on_progress) const {
  const double per_member_pass =
      static_cast<double>(cell_.num_keys) /
      static_cast<double>(2 * cell_.num_keys + queries);
  const OnProgress on_members = PartOf(on_progress, per_member_pass);
  const OnProgress on_queries = PartOf(on_progress, 1 - 2 * per_member_pass);
  BLOOMLAB_ASSIGN_OR_RETURN(const Filter filter,
                            Build(num_threads, on_members));
  return Result{
      .false_positives =
          CountPassing(filter, NonMembers(queries), num_threads, on_queries),
      .false_negatives = cell_.num_keys - CountPassing(filter, Members(),
                                                       num_threads, on_members),
      .fill = filter.Fill(),
      .fpr_from_fill = filter.FprFromFill()};
}

uint64_t TrialBytes(const Cell& cell) {
  const uint64_t num_bits = cell.geometry.num_bits();
  // Keys, the filter's scratch space and the thread's stack.
  const uint64_t other_bytes =
      num_bits >= kLargeFilterBits ? 96 << 20 : 16 << 20;
  return num_bits / 8 + other_bytes;
}

}  // namespace bloomlab
