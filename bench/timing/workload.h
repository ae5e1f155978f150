// The keys on which filters of one size are timed, made before any clock
// starts and the same for every filter.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bloomlab/bench/keys/key_source.h"

namespace bloomlab {

// Members and non-members in random order, one after the other in memory.
struct Queries {
  KeyBatch keys;
  std::vector<bool> is_member;
  KeyBuffer storage;
  std::vector<std::string> owned;  // The same keys, once asked for.
};

// The lookups that bring a filter back into the caches, or as much of it as
// they hold. The last level keeps a line only once it was asked for many times.
constexpr uint64_t NumWarmUpKeys(uint64_t filter_bits) {
  const uint64_t num_lines = filter_bits / 512;
  return num_lines <= (1 << 20) ? 24 * num_lines : 1 << 21;
}

double MeanKeyBytes(const KeySource& source);

class Workload {
 public:
  // Requires num_members < source.capacity(). The source must outlive this.
  Workload(const KeySource& source, uint64_t seed, uint64_t num_members,
           uint64_t filter_bits);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  // The approximate memory of a workload with queries for that many hit rates.
  static double Bytes(const KeySource& source, uint64_t num_members,
                      uint64_t filter_bits, size_t num_hit_rates);

  double mean_key_bytes() const { return mean_key_bytes_; }

  KeyBatch members() const { return insertions_.Slice(0, num_members_); }

  // The members and, if they are few, more keys: a branch predictor would
  // learn the lengths of a small set that is inserted again and again.
  KeyBatch insertions() const { return insertions_; }

  // So many that the predictor cannot learn them, nor a cache hold the lines
  // that they touch in a filter larger than itself. Made on first use.
  const Queries& queries(double hit_rate);
  // The same strings as a program would hold them; none for integers. From then
  // on queries() views these, so that every filter reads the same memory.
  const std::vector<std::string>& owned_queries(double hit_rate);
  // Likewise for a part of insertions(), whose keys must be generated strings.
  std::span<const std::string> owned_insertions(KeyBatch part);

 private:
  const KeySource& source_;
  uint64_t seed_;
  uint64_t num_members_;
  double mean_key_bytes_;
  size_t num_queries_;
  KeyBuffer storage_;
  KeyBatch insertions_;
  std::vector<std::string> owned_insertions_;
  std::map<double, Queries> queries_;
};

}  // namespace bloomlab
