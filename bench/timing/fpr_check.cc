#include "bloomlab/bench/timing/fpr_check.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

constexpr size_t kChunkKeys = 4096;
constexpr uint64_t kMinQueries = 1 << 16;
constexpr uint64_t kMaxTrials = 1024;

// Peers' models are approximations, some of them by a fifth.
constexpr double kModelFactor = 1.4;
// Below this size, chance alone can take a filter's F that far from its mean.
constexpr uint64_t kLeastJudgedBits = 4096;

uint64_t CountFound(const Contender& contender, KeyBatch chunk) {
  std::array<bool, kChunkKeys> found;
  contender.Lookup(chunk, Api::kBatch, found.data());
  return std::count(found.begin(), found.begin() + chunk.size(), true);
}

// Asks for every member or, among more than 4 million, for evenly spread runs.
absl::Status CheckMembers(const Contender& contender, KeyBatch members) {
  const size_t step = std::max(kChunkKeys, members.size() / 1024);
  for (size_t end = members.size(); end > 0; end -= std::min(end, step)) {
    const size_t count = std::min(end, kChunkKeys);
    if (CountFound(contender, members.Slice(end - count, count)) != count) {
      return WrongAnswers(contender, "missed a key that was inserted");
    }
  }
  return absl::OkStatus();
}

bool IsNearModel(const MeasuredFpr& measured) {
  const double expected =
      measured.model * static_cast<double>(measured.queries);
  // The square root of a Poisson count has a standard deviation of 1/2.
  const double root = std::sqrt(static_cast<double>(measured.false_positives));
  return root <= std::sqrt(expected * kModelFactor) + 2.5 &&
         root >= std::sqrt(expected / kModelFactor) - 2.5;
}

void Refill(Contender& contender, KeyBatch members) {
  contender.Clear();
  contender.Insert(members, Api::kBatch);
}

}  // namespace

absl::StatusOr<MeasuredFpr> CheckFpr(Contender& contender,
                                     const Workload& workload,
                                     const FprEffort& effort) {
  const KeySource& source = workload.source();
  const uint64_t num_members = workload.members().size();
  MeasuredFpr measured = {.model = contender.ModelFpr(num_members)};
  const auto cost = static_cast<uint64_t>(1 + workload.mean_key_bytes() / 64);
  const uint64_t max_queries = effort.max_queries / (cost * cost);
  const auto num_queries = static_cast<uint64_t>(std::clamp<double>(
      effort.false_positives / measured.model, kMinQueries,
      static_cast<double>(std::max(kMinQueries, max_queries))));
  const uint64_t num_trials =
      std::clamp<uint64_t>(effort.members / cost / num_members, 1, kMaxTrials);
  const uint64_t trial_keys =
      std::min(num_members + num_queries / num_trials, source.capacity());

  // Each trial takes a stretch of the source: its members, then its queries.
  KeyBuffer buffer;
  bool disturbed = false;
  for (uint64_t trial = 0;
       trial < std::min(num_trials, source.capacity() / trial_keys); ++trial) {
    const uint64_t first = trial * trial_keys;
    KeyBatch members = workload.members();
    if (trial > 0) {
      members = source.Get(workload.seed(), first, num_members, buffer);
      Refill(contender, members);
      disturbed = true;
    }
    BLOOMLAB_RETURN_IF_ERROR(CheckMembers(contender, members));
    for (uint64_t i = num_members; i < trial_keys; i += kChunkKeys) {
      const size_t count = std::min<uint64_t>(kChunkKeys, trial_keys - i);
      measured.false_positives += CountFound(
          contender, source.Get(workload.seed(), first + i, count, buffer));
      measured.queries += count;
    }
  }

  measured.near_model = IsNearModel(measured);
  if (!measured.near_model &&
      contender.identity().num_bits >= kLeastJudgedBits) {
    const size_t count = std::min<uint64_t>(1024, trial_keys - num_members);
    if (!contender.FollowsItsHash(
            source.Get(workload.seed(), num_members, count, buffer))) {
      return WrongAnswers(contender,
                          absl::StrFormat("has F = %.3g where %.3g is expected",
                                          measured.fpr(), measured.model));
    }
    disturbed = true;
  }
  if (disturbed) Refill(contender, workload.members());
  return measured;
}

absl::Status WrongAnswers(const Contender& contender, std::string_view what) {
  const Identity& filter = contender.identity();
  return absl::InternalError(absl::StrFormat(
      "%s's %s (%s, K = %d, M = %d, on %s) %s, so it gets no time",
      filter.library, filter.layout, filter.hash, filter.k, filter.num_bits,
      filter.target, what));
}

}  // namespace bloomlab
