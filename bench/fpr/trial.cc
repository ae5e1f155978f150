#include "bloomlab/bench/fpr/trial.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <string_view>
#include <utility>

#include "bloomlab/bench/parallel.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Few enough that keys stay in the cache from being generated to being used.
constexpr uint64_t kBatchKeys = 2048;
// A filter beyond the caches takes keys fastest in long batches, and threads
// share it instead of each building its own.
constexpr uint64_t kLargeFilterBits = uint64_t{1} << 28;
constexpr uint64_t kLargeBatchIntegers = 1 << 21;
constexpr uint64_t kLargeBatchStrings = 1 << 16;

constexpr uint64_t kNonMembersPerMember = 64;
constexpr uint64_t kMaxCheckedMembers = 1 << 22;

uint64_t WithText(uint64_t seed, std::string_view text) {
  for (const unsigned char byte : text) seed = DeriveSeed(seed, byte);
  return seed;
}

// A file's name must not matter, so the keys are no part of this. A retired
// hash keeps the seeds that it had under its former name.
uint64_t CellSeed(const Cell& cell) {
  const auto& [hash, scheme, hash_bits] = cell.spec.strategy;
  uint64_t seed = WithText(cell.seed, cell.spec.type->name);
  if (hash != nullptr) {
    seed = WithText(seed,
                    hash->former_name.empty() ? hash->name : hash->former_name);
  }
  seed = WithText(seed, SchemeName(scheme));
  seed = DeriveSeed(seed, hash_bits);
  seed = DeriveSeed(seed, cell.num_keys);
  seed = DeriveSeed(seed, cell.spec.num_bits);
  return DeriveSeed(seed, cell.spec.parameter);
}

bool IsLarge(const Cell& cell) {
  return cell.spec.num_bits >= kLargeFilterBits;
}

// For a part of a job. The result refers to `whole`.
OnProgress PartOf(const OnProgress& whole, double weight) {
  if (!whole) return {};
  return [&whole, weight](double share) { whole(weight * share); };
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

uint64_t CountPassing(const AnyFilter& filter, const KeyRange& keys,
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

struct TrialResult {
  uint64_t false_positives = 0;
  uint64_t false_negatives = 0;
  std::optional<BloomFill> fill = {};
};

absl::StatusOr<TrialResult> Run(const Trial& trial, uint64_t queries,
                                int num_threads,
                                const OnProgress& on_progress) {
  const uint64_t num_keys = trial.cell.num_keys;
  const double per_member_pass = static_cast<double>(num_keys) /
                                 static_cast<double>(2 * num_keys + queries);
  const OnProgress on_members = PartOf(on_progress, per_member_pass);
  const OnProgress on_queries = PartOf(on_progress, 1 - 2 * per_member_pass);
  BLOOMLAB_ASSIGN_OR_RETURN(const auto filter,
                            trial.Build(num_threads, on_members));
  TrialResult result = {
      CountPassing(*filter, trial.NonMembers(queries), num_threads, on_queries),
      num_keys -
          CountPassing(*filter, trial.Members(), num_threads, on_members)};
  if (const Filter* bloom = filter->AsBloom()) {
    result.fill = BloomFill{bloom->Fill(), bloom->FprFromFill()};
  }
  return result;
}

}  // namespace

uint64_t Counts::total_false_positives() const {
  return std::reduce(false_positives.begin(), false_positives.end());
}

double Counts::fpr() const {
  return static_cast<double>(total_false_positives()) /
         static_cast<double>(total_queries());
}

absl::Status AddTrials(const Cell& cell, uint64_t total, Counts& counts,
                       int num_threads, const OnProgress& on_progress) {
  const uint64_t first = counts.trials();
  if (total <= first) return absl::OkStatus();
  std::vector<TrialResult> results(total - first);
  const OnProgress on_trial =
      PartOf(on_progress, 1 / static_cast<double>(results.size()));
  const int at_once = static_cast<int>(
      std::min<uint64_t>(IsLarge(cell) ? 1 : num_threads, results.size()));
  BLOOMLAB_RETURN_IF_ERROR(
      ParallelFor(results.size(), at_once, [&](size_t i) -> absl::Status {
        BLOOMLAB_ASSIGN_OR_RETURN(
            results[i],
            Run(Trial::Of(cell, first + i), counts.queries_per_trial,
                num_threads / at_once, on_trial));
        return absl::OkStatus();
      }));
  for (const TrialResult& result : results) {
    counts.false_positives.push_back(result.false_positives);
    counts.false_negatives += result.false_negatives;
    if (!result.fill) continue;
    const auto [share, fpr] = counts.fill.value_or(*result.fill);
    const double weight = 1 / static_cast<double>(counts.trials());
    counts.fill = BloomFill{std::lerp(share, result.fill->share, weight),
                            std::lerp(fpr, result.fill->fpr, weight)};
  }
  return absl::OkStatus();
}

void AddTrialOn(const AnyFilter& filter, const Cell& cell, uint64_t keys_seed,
                Counts& counts) {
  Trial trial = Trial::Of(cell, counts.trials());
  trial.keys_seed = keys_seed;
  KeyRange members =
      trial.FirstKeys(std::min(cell.num_keys, kMaxCheckedMembers));
  members.stride += (cell.num_keys - members.count) / members.num_batches();
  counts.false_negatives +=
      members.count - CountPassing(filter, members, 1, {});
  counts.false_positives.push_back(
      CountPassing(filter, trial.NonMembers(counts.queries_per_trial), 1, {}));
}

uint64_t TrialBytes(const Cell& cell, int num_threads) {
  // Beside the filter: keys, its scratch space and the thread's stack.
  const uint64_t bytes = cell.spec.num_bits / 8;
  return IsLarge(cell) ? bytes + (96 << 20)
                       : (bytes + (16 << 20)) * num_threads;
}

KeyBatch KeyRange::Batch(uint64_t index, KeyBuffer& buffer) const {
  return source->Get(seed, first + index * stride,
                     std::min(batch_size, count - index * batch_size), buffer);
}

Trial Trial::Of(const Cell& cell, uint64_t index) {
  const uint64_t seed = DeriveSeed(CellSeed(cell), index);
  return {cell, cell.filter_seed.value_or(DeriveSeed(seed, 0)),
          DeriveSeed(seed, 1), DeriveSeed(seed, 2)};
}

KeyRange Trial::FirstKeys(uint64_t count) const {
  return {.source = cell.keys,
          .seed = keys_seed,
          .first = 0,
          .count = count,
          .batch_size = kBatchKeys,
          .stride = kBatchKeys};
}

KeyRange Trial::NonMembers(uint64_t count) const {
  const uint64_t window = std::clamp(kNonMembersPerMember * cell.num_keys,
                                     count, cell.max_queries());
  KeyRange keys = FirstKeys(count);
  const uint64_t gap = (window - count) / keys.num_batches();
  keys.first = cell.num_keys + offset_seed % (gap + 1);
  keys.stride += gap;
  return keys;
}

absl::StatusOr<std::unique_ptr<AnyFilter>> Trial::Build(
    int num_threads, const OnProgress& on_progress) const {
  KeyRange members = Members();
  if (IsLarge(cell)) {
    members.stride = members.batch_size =
        cell.keys->has_strings() ? kLargeBatchStrings : kLargeBatchIntegers;
  }
  // A type may read the keys several times; progress counts the first.
  OnProgress on_pass = on_progress;
  return cell.spec.type->BuildFromStream(
      cell.spec, {filter_seed, cell.target, IsLarge(cell) ? num_threads : 1},
      [&](auto visit) {
        ForEachBatch(members, 0, 1, std::exchange(on_pass, nullptr), visit);
      });
}

}  // namespace bloomlab
