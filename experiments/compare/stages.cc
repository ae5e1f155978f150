#include "bloomlab/experiments/compare/stages.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>
#include <string>
#include <utility>

#include "bloomlab/bench/machine.h"
#include "bloomlab/bench/timing/screen.h"
#include "bloomlab/bench/timing/stretched_keys.h"
#include "bloomlab/bench/timing/workload.h"
#include "bloomlab/experiments/speed/timings_table.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Two runs of one filter differ by about this much.
constexpr double kTiedShare = 0.05;
// With a miss cost, this many finalists are tried at other sizes too.
constexpr size_t kResizedFinalists = 4;

constexpr uint64_t kScreenedKeys = 25'000;
// So far beyond every cache, time no longer depends on size.
constexpr uint64_t kMostTimedBytes = uint64_t{4} << 30;
// The members, and each pool of queries, stay within both limits. A million
// queries touch 64 MiB of cache lines, so a large filter is not cached.
constexpr uint64_t kMostPoolKeys = 1 << 20;
constexpr double kMostPoolBytes = 64 << 20;

// Screens the candidates' lookups in small filters, which is enough to tell
// hashes apart, and times the finalists at their real size.
class SpeedStages {
 public:
  SpeedStages(const Question& question, Comparison& comparison)
      : question_(question),
        comparison_(comparison),
        all_(comparison.candidates),
        keys_(*question.keys),
        pool_keys_(std::bit_floor(std::min<uint64_t>(
            kMostPoolKeys,
            1 + static_cast<uint64_t>(kMostPoolBytes /
                                      (16 + MeanKeyBytes(keys_)))))) {}

  absl::Status Run() {
    std::vector<Timing> rows;
    for (size_t id = 0; id < all_.size(); ++id) {
      if (all_[id].evidence.empty()) continue;
      rows.push_back({SubjectOf(id, "screen", kScreenedKeys), {Op::kLookup}});
    }
    const auto cost = [this](const Timing& row) {
      return row.fpr.near_model
                 ? CostNs(question_, all_[row.subject.id], row.speed.ns_per_key)
                 : std::numeric_limits<double>::max();
    };
    // Repetitions are short, so that most of them escape other work on the
    // core. The seed is one that no keys were sharded by.
    BLOOMLAB_ASSIGN_OR_RETURN(
        rows, ScreenThenTime(
                  rows, {std::bind_front(&SpeedStages::Choose, this), cost},
                  {.effort = {.seconds = 0.001},
                   .seed = question_.seed,
                   .filter_seed = DeriveSeed(question_.seed, 4)},
                  comparison_.timer));
    for (const Timing& row : rows) {
      Candidate& c = all_[row.subject.id];
      (row.task.op == Op::kLookup ? c.lookup : c.insert) = row.speed;
      c.round = row.round;
      if (!row.fpr.near_model) {
        c.rejection = {
            c.name(), "F is off its theory at the real size",
            FormatFpr(row.fpr.fpr()) + " against " + FormatFpr(row.fpr.model)};
      }
      comparison_.timings.push_back(TimingRow(row));
    }
    return absl::OkStatus();
  }

 private:
  Subject SubjectOf(size_t id, const char* stage, uint64_t max_keys) const {
    const auto [spec, num_keys, fpr] = all_[id].ScaledTo(max_keys);
    return {spec,
            &keys_,
            num_keys,
            question_.target,
            stage,
            id,
            std::min(num_keys, pool_keys_),
            std::min(128 * pool_keys_, 16 * num_keys)};
  }

  // The best of each layout, since size changes their order; and the best of
  // each hash, so that every sound one has its place in the answer. One whose F
  // fails a closer look gives its place to the next.
  absl::StatusOr<std::vector<size_t>> Finalists(std::vector<Timing> screened) {
    std::ranges::stable_sort(screened, {}, [this](const Timing& row) {
      return CostNs(question_, all_[row.subject.id], row.speed.ns_min);
    });
    std::set<const FilterType*> types;
    std::set<std::string> hashes;
    std::vector<size_t> finalists;
    for (const Timing& row : screened) {
      Candidate& c = all_[row.subject.id];
      if (c.rejection ||
          (types.contains(c.spec().type) && hashes.contains(c.hash_name())))
        continue;
      BLOOMLAB_RETURN_IF_ERROR(MeasureFinalist(question_, c));
      if (c.rejection) continue;
      types.insert(c.spec().type);
      hashes.insert(c.hash_name());
      finalists.push_back(row.subject.id);
    }
    const size_t num_resized =
        question_.miss_seconds ? std::min(finalists.size(), kResizedFinalists)
                               : 0;
    for (size_t i = 0; i < num_resized; ++i) {
      for (Candidate& other : OtherSizes(question_, all_[finalists[i]])) {
        BLOOMLAB_RETURN_IF_ERROR(MeasureFinalist(question_, other));
        if (!other.rejection) finalists.push_back(all_.size());
        all_.push_back(std::move(other));
      }
    }
    return finalists;
  }

  absl::StatusOr<std::vector<Timing>> Choose(
      const std::vector<Timing>& screened) {
    for (const Timing& row : screened) {
      all_[row.subject.id].screened_lookup = row.speed;
      comparison_.timings.push_back(TimingRow(row));
    }
    BLOOMLAB_ASSIGN_OR_RETURN(const auto finalists, Finalists(screened));
    const auto max_bits = static_cast<double>(
        8 * std::min(kMostTimedBytes, MemoryLimitBytes() / 4));
    uint64_t& max_keys = comparison_.most_timed_keys = kMaxKeys;
    for (const size_t id : finalists) {
      const auto& [spec, num_keys, fpr] = all_[id].sizing;
      max_keys = std::min(
          max_keys,
          static_cast<uint64_t>(max_bits * static_cast<double>(num_keys) /
                                static_cast<double>(spec.num_bits)));
      // Other types are filled with distinct keys, and some must stay absent.
      if (!spec.type->AsBloom())
        max_keys = std::min(max_keys, keys_.capacity() / 2);
    }
    std::vector<Timing> rows;
    for (const size_t id : finalists) {
      const Subject subject = SubjectOf(id, "final", max_keys);
      rows.push_back({subject, {Op::kLookup}});
      rows.push_back({subject, {Op::kInsert}});
    }
    return rows;
  }

  const Question& question_;
  Comparison& comparison_;
  std::vector<Candidate>& all_;
  const StretchedKeys keys_;
  const uint64_t pool_keys_;
};

}  // namespace

std::vector<std::string> QualityReport::FailedTests(
    const Strategy& used) const {
  std::vector<std::string> failed;
  if (HashName(used) != HashName(strategy)) return failed;
  for (const QualityTest& test : quality.tests) {
    const bool has_one_seed = used.scheme == Scheme::kRemix;
    if (test.name == kSeedIndependence && has_one_seed) continue;
    if (test.failed()) failed.emplace_back(test.name);
  }
  return failed;
}

bool Comparison::IsTied(const Candidate& candidate) const {
  return candidate.rank > 0 &&
         std::ranges::count(candidates, candidate.rank, &Candidate::rank) > 1;
}

const Candidate* Comparison::winner() const {
  const Candidate& best = candidates.front();
  return !best.rejection && !best.seed_evidence.empty() ? &best : nullptr;
}

double CostNs(const Question& question, const Candidate& candidate,
              double lookup_ns) {
  return lookup_ns +
         1e9 * question.miss_seconds.value_or(0) * candidate.sizing.fpr;
}

void Rank(const Question& question, std::vector<Candidate>& candidates) {
  for (Candidate& candidate : candidates) candidate.rank = 0;
  const auto end = std::stable_partition(
      candidates.begin(), candidates.end(),
      [](const Candidate& c) { return !c.rejection && c.lookup; });
  const auto cost = [&](const Candidate& c) {
    return CostNs(question, c, c.lookup->ns_per_key);
  };
  std::ranges::stable_sort(
      candidates.begin(), end, {},
      [&](const Candidate& c) { return std::pair(-c.round, cost(c)); });
  for (auto first = candidates.begin(); first != end;) {
    const auto last = std::find_if(first + 1, end, [&](const Candidate& c) {
      return c.round != first->round ||
             (CostNs(question, c, c.lookup->ns_low) > cost(*first) &&
              cost(c) > (1 + kTiedShare) * cost(*first));
    });
    std::ranges::stable_sort(
        first, last, {}, [](const Candidate& c) { return c.spec().num_bits; });
    const int rank = static_cast<int>(first - candidates.begin()) + 1;
    for (; first != last; ++first) first->rank = rank;
  }
}

absl::StatusOr<Comparison> Compare(const Question& question,
                                   std::vector<Candidate> candidates) {
  Comparison comparison = {.candidates = std::move(candidates)};
  BLOOMLAB_RETURN_IF_ERROR(ScreenFpr(question, comparison));
  BLOOMLAB_RETURN_IF_ERROR(SpeedStages(question, comparison).Run());
  for (;;) {
    Rank(question, comparison.candidates);
    Candidate& best = comparison.candidates.front();
    if (best.rank == 0 || comparison.winner() != nullptr) return comparison;
    BLOOMLAB_RETURN_IF_ERROR(Confirm(question, best));
  }
}

}  // namespace bloomlab
