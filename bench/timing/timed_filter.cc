#include "bloomlab/bench/timing/timed_filter.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <vector>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/bench/timing/adapter_type.h"
#include "bloomlab/filters/bloom/fill.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr uint64_t kMinQueries = 1 << 16;
constexpr uint64_t kMaxTrials = 1024;

// Peers' models are approximations, some of them off by a fifth.
constexpr double kModelFactor = 1.4;
// Below this size, chance alone can take a filter's F that far from its mean.
constexpr uint64_t kLeastJudgedBits = 4096;

bool IsNearModel(const CheckedFpr& fpr) {
  const double expected = fpr.model * static_cast<double>(fpr.queries);
  // The square root of a Poisson count has a standard deviation of 1/2.
  const double root = std::sqrt(static_cast<double>(fpr.false_positives));
  return root <= std::sqrt(expected * kModelFactor) + 2.5 &&
         root >= std::sqrt(expected / kModelFactor) - 2.5;
}

}  // namespace

TimedFilter::TimedFilter(const Subject& subject, Workload& workload,
                         const TimingOptions& options)
    : subject_(subject),
      workload_(workload),
      options_(options),
      build_(options.filter_seed.value_or(DefaultSeed(subject.spec)),
             subject.target) {}

// Inserting the keys that only fill a filter could take minutes. For a Bloom
// filter, Clear() repeats the bits of a small one with their load instead.
absl::Status TimedFilter::Allocate() {
  const FilterSpec& spec = subject_.spec;
  if (!spec.type->inserts) return absl::OkStatus();
  BLOOMLAB_ASSIGN_OR_RETURN(filter_, spec.type->Build(spec, build_));
  const uint64_t others = subject_.num_keys - subject_.num_members;
  if (others == 0 || filter_->AsBloom() == nullptr) return absl::OkStatus();
  const FilterSpec small = {spec.type, uint64_t{512} * 1024 * spec.parameter,
                            spec.parameter, Strategy{Hashes().front()}};
  const auto count = static_cast<size_t>(static_cast<double>(others) *
                                         static_cast<double>(small.num_bits) /
                                         static_cast<double>(spec.num_bits));
  KeyBuffer buffer;
  const KeyBatch keys = KeyGenerators().front().Get(0, 0, count, buffer);
  BLOOMLAB_ASSIGN_OR_RETURN(pattern_, spec.type->Build(small, {}, keys));
  return absl::OkStatus();
}

void TimedFilter::Clear() {
  if (!subject_.spec.type->inserts) return filter_.reset();
  if (!pattern_) return filter_->Clear();
  const std::span<const uint64_t> pattern = pattern_->AsBloom()->words();
  const std::span<uint64_t> words = filter_->AsBloom()->mutable_words();
  const size_t whole = subject_.spec.num_bits / 64;
  for (size_t i = 0; i < whole; i += pattern.size()) {
    std::copy_n(pattern.data(), std::min(pattern.size(), whole - i), &words[i]);
  }
  std::ranges::fill(words.subspan(whole), 0);  // Bits past M must be 0.
}

double TimedFilter::Fill(KeyBatch members, const Task& task) {
  double making_seconds = 0;
  const auto stream = [&](auto visit) {
    InBatches(members, task.batch_keys,
              [&](KeyBatch batch, size_t) { visit(batch); });
    KeyBuffer buffer;
    for (uint64_t left = num_inserted() - members.size(); left > 0;) {
      KeyBatch batch;
      making_seconds += TimeLap(0, [&] {
                          batch = subject_.keys->Get(
                              options_.seed, subject_.keys->capacity() - left,
                              std::min<uint64_t>(left, 8192), buffer);
                        }).seconds;
      visit(batch);
      left -= batch.size();
    }
  };
  if (!subject_.spec.type->inserts) {
    auto built = subject_.spec.type->BuildFromStream(
        subject_.spec, {build_.seed, build_.target, task.threads}, stream);
    status_.Update(built.status());
    if (built.ok()) filter_ = *std::move(built);
  } else if (Filter* bloom = filter_->AsBloom(); bloom && task.threads > 1) {
    stream([&](KeyBatch batch) { bloom->InsertParallel(batch, task.threads); });
  } else if (bloom && options_.owned_strings && members.has_strings() &&
             task.api == Api::kBatch && members.size() == num_inserted()) {
    bloom->Insert(workload_.owned_insertions(members));
  } else {
    stream([&](KeyBatch b) { status_.Update(filter_->Insert(b, task.api)); });
  }
  filled_ = true;
  return making_seconds;
}

absl::Status TimedFilter::Refill(const Task& task) {
  Clear();  // Even a new filter, whose untouched pages would all be one page.
  Fill(workload_.members(), task);
  return status_;
}

// Whether a Bloom filter reads and sets just the bits that its hash selects.
// Leaves other keys in it.
bool TimedFilter::FollowsItsHash(KeyBatch absent_keys) {
  Filter& bloom = *filter_->AsBloom();
  const auto is_set = [&](uint64_t bit) {
    return ((bloom.words()[bit / 64] >> (bit % 64)) & 1) != 0;
  };
  std::set<uint64_t> selected;
  size_t num_passing = 0;
  for (const std::vector<uint64_t>& bits : bloom.BitsOf(absent_keys)) {
    num_passing += std::ranges::all_of(bits, is_set);
    selected.insert(bits.begin(), bits.end());
  }
  if (filter_->CountMayContain(absent_keys) != num_passing) return false;
  filter_->Clear();
  return filter_->Insert(absent_keys, Api::kBatch).ok() &&
         std::ranges::all_of(selected, is_set) &&
         CountOnes(bloom.words(), 0, bloom.num_bits()) == selected.size();
}

absl::StatusOr<CheckedFpr> TimedFilter::CheckFpr() {
  if (!filled_) BLOOMLAB_RETURN_IF_ERROR(Refill());
  const FilterSpec& spec = subject_.spec;
  const FprEffort& effort = options_.fpr_effort;
  Cell cell = {spec, subject_.num_members, subject_.keys, options_.seed,
               subject_.target};
  if (build_.seed == 0) cell.filter_seed = 0;  // Parquet's, which is fixed.
  const double model = spec.type->IdealFpr(spec, subject_.num_keys);
  const auto cost = static_cast<uint64_t>(1 + workload_.mean_key_bytes() / 64);
  const auto num_queries = static_cast<uint64_t>(std::max<double>(
      kMinQueries, std::min(effort.false_positives / model,
                            static_cast<double>(effort.max_queries) /
                                static_cast<double>(cost * cost))));
  uint64_t trials = std::clamp<uint64_t>(
      effort.members / cost / subject_.num_keys, 1, kMaxTrials);
  if (subject_.num_members < subject_.num_keys) trials = 1;
  Counts counts = {std::min(num_queries / trials, cell.max_queries())};
  // No more trials than a file has keys for.
  trials = std::min(trials, cell.keys->capacity() /
                                (cell.num_keys + counts.queries_per_trial));
  AddTrialOn(*filter_, cell, options_.seed, counts);
  BLOOMLAB_RETURN_IF_ERROR(AddTrials(cell, trials, counts));
  if (counts.false_negatives > 0) {
    return WrongAnswers("missed a key that was inserted");
  }

  CheckedFpr fpr = {counts.total_queries(), counts.total_false_positives(),
                    model};
  fpr.near_model = IsNearModel(fpr);
  if (fpr.near_model || spec.num_bits < kLeastJudgedBits) return fpr;
  // Only a Bloom filter shows its bits. Adapters have no weak hash to blame.
  KeyBuffer buffer;
  const KeyBatch absent =
      cell.keys->Get(options_.seed, cell.num_keys,
                     std::min<uint64_t>(1024, cell.max_queries()), buffer);
  if (AdapterOf(spec) || (filter_->AsBloom() && !FollowsItsHash(absent))) {
    return WrongAnswers(absl::StrFormat("has F = %.3g where %.3g is expected",
                                        fpr.fpr(), model));
  }
  if (filter_->AsBloom()) BLOOMLAB_RETURN_IF_ERROR(Refill());
  return fpr;
}

absl::Status TimedFilter::WrongAnswers(std::string_view what) const {
  return absl::InternalError(absl::StrFormat(
      "%s's %s, on %s, %s, so it gets no time", LibraryOf(subject_.spec),
      subject_.spec.Describe(), subject_.target_name(), what));
}

}  // namespace bloomlab
