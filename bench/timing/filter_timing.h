// Times filters. Every time comes with the F of the filter that was timed, and
// the answers of every repetition are checked.
//
//   const Entry entry = {
//       .make = FilterContender::Factory({.k = 8, .layout = "split256"}),
//       .num_bits = 12'000'000,
//       .keys = *FindKeyGenerator("random"),
//       .num_keys = 1'000'000,
//       .tasks = {{.op = Op::kInsert}, {.op = Op::kLookup, .hit_rate = 0.5}}};
//   absl::StatusOr<std::vector<Timing>> rows = TimeEntries({entry}, {}, timer);

#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/bench/timing/contender.h"
#include "bloomlab/bench/timing/fpr_check.h"
#include "bloomlab/bench/timing/timing.h"

namespace bloomlab {

enum class Op : uint8_t {
  kInsert,
  kLookup,
  kHash,  // A FilterContender's hash alone: one value a key.
};

const char* NameOf(Op op);
const char* NameOf(Api api);

struct Task {
  Op op;
  Api api = Api::kBatch;
  double hit_rate = 0;  // Of lookups.
  int threads = 1;      // Only a FilterContender inserts on several.
  // Keys a call. 0 stands for all N in an insert, as filters are built; for
  // thousands in a lookup; and for 1,024 in hashing.
  size_t batch_keys = 0;

  friend auto operator<=>(const Task&, const Task&) = default;
};

// What gave a filter its size, so that a plot can join sizes into one curve.
struct SizedBy {
  std::optional<double> bits_per_key = {};
  std::optional<double> fpr = {};
};

// One filter, and what to time on it.
struct Entry {
  std::string case_name = {};
  ContenderFactory make;
  uint64_t num_bits;
  const KeySource* keys;  // Has more than num_keys.
  uint64_t num_keys;
  std::vector<Task> tasks;
  SizedBy sized_by = {};
  uint64_t workload_bits = num_bits;  // The size that sets how many queries.
};

// Inserting more keys than this takes so long that three repetitions must do.
inline constexpr uint64_t kLongInsertKeys = 1 << 25;

// A row of timings.csv.
struct Timing {
  std::string case_name;
  Identity filter;
  Task task;
  std::string keys;
  double mean_key_bytes;
  uint64_t num_keys;
  Speed speed;
  MeasuredFpr fpr;
  // How busy the caches were meanwhile: the time of a random read from an array
  // of about the filter's size.
  double read_ns = 0;
  SizedBy sized_by = {};
  size_t entry = 0;  // Its index in TimeEntries.
};

struct TimingOptions {
  TimingEffort effort = {};
  FprEffort fpr_effort = {};
  uint64_t seed = 0;  // Of the keys.
  // Hears of all rows so far, each time that some are finished.
  std::function<absl::Status(const std::vector<Timing>&)> on_rows = {};
};

// Why an entry cannot be timed here, if it cannot: too few keys or too little
// memory.
absl::Status CheckEntry(const Entry& entry);

// A row for each task, in order. As many successive entries as fit in memory
// together are timed together, interleaved.
absl::StatusOr<std::vector<Timing>> TimeEntries(
    const std::vector<Entry>& entries, const TimingOptions& options,
    Timer& timer);

}  // namespace bloomlab
