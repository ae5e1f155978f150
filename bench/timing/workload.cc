#include "bloomlab/bench/timing/workload.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "bloomlab/hashing/strategy.h"

namespace bloomlab {
namespace {

double MeanKeyBytes(const KeySource& source) {
  if (!source.has_strings()) return sizeof(uint64_t);
  KeyBuffer buffer;
  const KeyBatch sample =
      source.Get(0, 0, std::min<uint64_t>(source.capacity(), 4096), buffer);
  double bytes = 0;
  for (std::string_view key : sample.strings()) {
    bytes += static_cast<double>(key.size());
  }
  return bytes / static_cast<double>(sample.size());
}

// 2^18 keys, but fewer long ones, which would time the memory they come from.
size_t NumUnlearnableKeys(double key_bytes) {
  const auto fitting = static_cast<size_t>(0x1p23 / (key_bytes + 1));
  return std::clamp<size_t>(std::bit_floor(fitting), 1 << 10, 1 << 18);
}

// Four for each cache line of the filter, up to 2^23.
size_t NumQueries(double key_bytes, uint64_t filter_bits) {
  const size_t least = NumUnlearnableKeys(key_bytes);
  return std::clamp<size_t>(std::bit_ceil(filter_bits / 128), least,
                            32 * least);
}

// Copies key `pick(i)` of a batch to place i, for every i below `count`.
template <class Pick>
KeyBatch Gather(bool strings, size_t count, KeyBuffer& out, Pick pick) {
  if (!strings) {
    out.integers.resize(count);
    for (size_t i = 0; i < count; ++i) out.integers[i] = pick(i).integers()[0];
    return out.integers;
  }
  size_t num_bytes = 0;
  out.strings.resize(count);
  for (size_t i = 0; i < count; ++i) {
    out.strings[i] = pick(i).strings()[0];
    num_bytes += out.strings[i].size();
  }
  out.bytes.resize(num_bytes);
  char* next = out.bytes.data();
  for (std::string_view& key : out.strings) {
    key = {next, key.copy(next, key.size())};
    next += key.size();
  }
  return out.strings;
}

}  // namespace

Workload::Workload(const KeySource& source, uint64_t seed, uint64_t num_members,
                   uint64_t filter_bits)
    : source_(source),
      seed_(seed),
      num_members_(num_members),
      mean_key_bytes_(MeanKeyBytes(source)),
      num_queries_(NumQueries(mean_key_bytes_, filter_bits)) {
  const uint64_t num_insertions = std::clamp<uint64_t>(
      NumUnlearnableKeys(mean_key_bytes_), num_members, source.capacity());
  insertions_ = source.Get(seed, 0, num_insertions, storage_);
}

double Workload::Bytes(const KeySource& source, uint64_t num_members,
                       uint64_t filter_bits, size_t num_hit_rates) {
  const double key_bytes = MeanKeyBytes(source);
  const uint64_t num_keys =
      num_members + (num_hit_rates + 2) * NumQueries(key_bytes, filter_bits);
  // A string has its view, and generators leave room for their longest.
  return static_cast<double>(num_keys) *
         (source.has_strings() ? key_bytes + 24 : key_bytes);
}

const Queries& Workload::queries(double hit_rate) {
  const auto [place, is_new] = queries_.try_emplace(hit_rate);
  Queries& queries = place->second;
  if (!is_new) return queries;

  KeyBuffer buffer;
  const KeyBatch absent = source_.Get(
      seed_, num_members_,
      std::min<uint64_t>(num_queries_, source_.capacity() - num_members_),
      buffer);
  queries.is_member.resize(num_queries_);
  const auto pick = [&](size_t i) {
    const uint64_t coin = DeriveSeed(seed_, 2 * i) >> 11;
    queries.is_member[i] = static_cast<double>(coin) < hit_rate * 0x1p53;
    return queries.is_member[i]
               ? insertions_.Slice(DeriveSeed(seed_, 2 * i + 1) % num_members_,
                                   1)
               : absent.Slice(i % absent.size(), 1);
  };
  queries.keys =
      Gather(source_.has_strings(), num_queries_, queries.storage, pick);
  return queries;
}

}  // namespace bloomlab
