#include "bloomlab/bench/timing/workload.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "bloomlab/hashing/strategy.h"

namespace bloomlab {
namespace {

// 2^18 keys, but fewer if they are long, or reading them would be what is
// timed.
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

// Moves the strings' bytes into their buffer, one after the other.
void Pack(KeyBuffer& keys) {
  size_t num_bytes = 0;
  for (const std::string_view key : keys.strings) num_bytes += key.size();
  keys.bytes.resize(num_bytes);
  char* next = keys.bytes.data();
  for (std::string_view& key : keys.strings) {
    key = {next, key.copy(next, key.size())};
    next += key.size();
  }
}

// Copies the buffer's strings to `owned`, once, and points its views there.
const std::vector<std::string>& Own(KeyBuffer& buffer,
                                    std::vector<std::string>& owned) {
  if (owned.empty()) {
    owned =
        std::vector<std::string>(buffer.strings.begin(), buffer.strings.end());
    std::ranges::copy(owned, buffer.strings.begin());
  }
  return owned;
}

}  // namespace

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
  KeyBuffer& out = queries.storage;
  const bool strings = source_.has_strings();
  strings ? out.strings.reserve(num_queries_)
          : out.integers.reserve(num_queries_);
  for (size_t i = 0; i < num_queries_; ++i) {
    const uint64_t coin = DeriveSeed(seed_, 2 * i) >> 11;
    const bool hit = static_cast<double>(coin) < hit_rate * 0x1p53;
    const KeyBatch from = hit ? members() : absent;
    const size_t index = (hit ? DeriveSeed(seed_, 2 * i + 1) : i) % from.size();
    queries.is_member.push_back(hit);
    strings ? out.strings.push_back(from.strings()[index])
            : out.integers.push_back(from.integers()[index]);
  }
  Pack(out);
  queries.keys = strings ? KeyBatch(out.strings) : KeyBatch(out.integers);
  return queries;
}

const std::vector<std::string>& Workload::owned_queries(double hit_rate) {
  queries(hit_rate);
  Queries& pool = queries_[hit_rate];
  return Own(pool.storage, pool.owned);
}

std::span<const std::string> Workload::owned_insertions(KeyBatch part) {
  return std::span(Own(storage_, owned_insertions_))
      .subspan(part.strings().data() - storage_.strings.data(), part.size());
}

}  // namespace bloomlab
