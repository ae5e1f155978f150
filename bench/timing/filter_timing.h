// Times filters. Every time comes with the F of the filter that was timed, and
// the answers of every repetition are checked.
//
//   const Subject subject = {spec, *FindKeyGenerator("random"), num_keys};
//   std::vector<Timing> rows = {{subject, {Op::kInsert}},
//                               {subject, {Op::kLookup, Api::kSingle}}};
//   BLOOMLAB_RETURN_IF_ERROR(TimeRows(rows, {}, timer));

#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "bloomlab/bench/fpr/trial.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/bench/timing/timing.h"
#include "bloomlab/filters/filter_type.h"

namespace bloomlab {

enum class Op : uint8_t {
  kInsert,  // For a static type, its build.
  kLookup,
  kHash,  // The hash alone: one value per key.
};

const char* NameOf(Op op);
const char* NameOf(Api api);

struct Task {
  Op op;
  Api api = Api::kBatch;
  double hit_rate = 0;  // Of lookups.
  int threads = 1;
  // Keys per call. 0 stands for all N in an insert, as filters are built; for
  // thousands in a lookup; and for 1,024 in hashing.
  size_t batch_keys = 0;

  friend auto operator<=>(const Task&, const Task&) = default;
};

// A filter to time, and its keys.
struct Subject {
  FilterSpec spec;
  const KeySource* keys;  // Has more than num_keys.
  uint64_t num_keys;
  const Target* target = &Targets().front();
  std::string case_name = {};
  size_t id = 0;  // For the caller.
  // How many of the keys stay in memory as members. The others only fill the
  // filter, and come from the end of the source.
  uint64_t num_members = num_keys;
  uint64_t workload_bits = spec.num_bits;  // Sets the number of queries.

  // The SIMD target, or how an adapter was compiled.
  std::string_view target_name() const;

  friend bool operator==(const Subject&, const Subject&) = default;
};

struct CheckedFpr {
  uint64_t queries = 0;
  uint64_t false_positives = 0;
  double model = 0;
  bool near_model = true;  // If not, the hash is weak on these keys.

  double fpr() const {
    return static_cast<double>(false_positives) / static_cast<double>(queries);
  }
};

// A row of timings.csv. TimeRows fills in what follows the task.
struct Timing {
  Subject subject;
  Task task;
  Speed speed = {};
  CheckedFpr fpr = {};
  double mean_key_bytes = 0;
  // How busy the caches were meanwhile: the time of a random read from an array
  // of about the filter's size.
  double read_ns = 0;
  int round = 0;  // See ScreenThenTime.
};

// Successive rows with one subject share its filter.
inline constexpr auto kBySubject = std::views::chunk_by(
    [](const Timing& a, const Timing& b) { return a.subject == b.subject; });

// Inserting more keys than this takes so long that it gets three repetitions.
inline constexpr uint64_t kLongInsertKeys = 1 << 25;

// The two limits are for short keys, and shrink for longer ones.
struct FprEffort {
  double false_positives = 2500;  // Expected by the model, over all queries.
  uint64_t max_queries = 1 << 23;
  // Small filters differ widely in F, so more are built until they have held
  // this many keys together.
  uint64_t members = 1 << 18;
};

struct TimingOptions {
  TimingEffort effort = {};
  FprEffort fpr_effort = {};
  uint64_t seed = 0;                         // Of the keys.
  std::optional<uint64_t> filter_seed = {};  // By default DefaultSeed().
  // Cuts short the warm-up of a hash so slow that cache misses would not show.
  double max_warm_up_seconds = 0.015;
  // Bloom filters look strings up in a std::vector<std::string>.
  bool owned_strings = false;
  // Called with all finished rows, whenever there are more.
  std::function<absl::Status(std::span<const Timing>)> on_rows = {};
};

// Fails if a subject has too few keys, or does not fit in memory.
absl::Status CheckRows(std::span<const Timing> rows);

// As many successive subjects as fit in memory together are timed interleaved.
absl::Status TimeRows(std::span<Timing> rows, const TimingOptions& options,
                      Timer& timer);

}  // namespace bloomlab
