#include "bloomlab/experiments/trial.h"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "bloomlab/experiments/parallel.h"
#include "bloomlab/hashing/status.h"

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

uint64_t CountPassing(const Filter& filter, const KeyRange& keys,
                      int num_threads) {
  const uint64_t parts = std::min<uint64_t>(num_threads, keys.num_batches());
  std::atomic<uint64_t> total = 0;
  ParallelFor(parts, num_threads, [&](uint64_t part) {
    uint64_t passing = 0;
    for (uint64_t i = part; i < keys.num_batches(); i += parts) {
      passing += filter.CountMayContain(keys.Batch(i, ThreadBuffer()));
    }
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

absl::StatusOr<Filter> Trial::Build(int num_threads) const {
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
  for (uint64_t i = 0; i < members.num_batches(); ++i) {
    const KeyBatch batch = members.Batch(i, ThreadBuffer());
    if (large && num_threads > 1) {
      filter.InsertParallel(batch, num_threads);
    } else {
      filter.Insert(batch);
    }
  }
  return filter;
}

absl::StatusOr<Trial::Result> Trial::Run(uint64_t queries,
                                         int num_threads) const {
  BLOOMLAB_ASSIGN_OR_RETURN(const Filter filter, Build(num_threads));
  return Result{
      .false_positives = CountPassing(filter, NonMembers(queries), num_threads),
      .false_negatives =
          cell_.num_keys - CountPassing(filter, Members(), num_threads),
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
