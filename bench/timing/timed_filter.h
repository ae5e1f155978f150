// A subject's filter while TimeRows has it in memory. timed_filter.cc fills it
// and checks its F; filter_cases.cc has the laps of each operation.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/bench/timing/workload.h"

namespace bloomlab {

class TimedFilter {
 public:
  // The arguments must outlive this.
  TimedFilter(const Subject& subject, Workload& workload,
              const TimingOptions& options);

  absl::Status Allocate();  // Before any other call.

  // Each repetition of an insert leaves the members in the filter. A lookup
  // needs them there, as CheckFpr leaves them.
  TimedCase CaseOf(const Task& task);

  // Fails if the filter misses a member, or has an F far from the model for
  // which its hash cannot be the cause.
  absl::StatusOr<CheckedFpr> CheckFpr();

  // The keys that one Fill inserts.
  uint64_t num_inserted() const {
    return pattern_ ? subject_.num_members : subject_.num_keys;
  }

 private:
  class Reader;

  void Clear();
  // Inserts these members and the keys that only fill the filter, or builds a
  // static filter of them. Returns the seconds spent on making the latter.
  double Fill(KeyBatch members, const Task& task);
  absl::Status Refill(const Task& task = {Op::kInsert});
  bool FollowsItsHash(KeyBatch absent_keys);

  TimedCase InsertCase(const Task& task);
  TimedCase LookupCase(const Task& task);
  TimedCase HashCase(const Task& task);
  absl::Status CheckAnswers(const Queries& queries, size_t first, size_t count,
                            const bool* found) const;
  absl::Status WrongAnswers(std::string_view what) const;

  const Subject& subject_;
  Workload& workload_;
  const TimingOptions& options_;
  BuildOptions build_;
  std::unique_ptr<AnyFilter> filter_;
  std::unique_ptr<AnyFilter> pattern_;  // See Allocate.
  bool filled_ = false;
  absl::Status status_;  // Of every Fill, since a lap cannot fail.
};

// Calls `call(batch, offset)` for batches of this size; one batch for 0.
void InBatches(KeyBatch keys, size_t batch_keys, const auto& call) {
  const size_t step = batch_keys > 0 ? batch_keys : keys.size();
  for (size_t i = 0; i < keys.size(); i += step) call(keys.Slice(i, step), i);
}

}  // namespace bloomlab
