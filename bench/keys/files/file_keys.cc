#include "bloomlab/bench/keys/files/file_keys.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/hashing/internal/status.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {
namespace {

// Keeps the keys with the smallest fingerprints, which are a uniform sample.
class Sampler {
 public:
  Sampler(uint64_t max_keys, uint64_t max_bytes)
      : max_keys_(max_keys), max_bytes_(max_bytes) {}

  void Add(uint64_t fingerprint, std::string_view key) {
    if (fingerprint > threshold_) return;
    entries_.push_back({fingerprint, std::string(key)});
    num_bytes_ += key.size();
    if (entries_.size() * 4 / 5 > max_keys_ || num_bytes_ * 4 / 5 > max_bytes_)
      Prune();
  }

  // Packs the sample into `keys` in the order in which it will be read, so
  // that reading it adds no cache misses to a timing.
  void MoveTo(KeyBuffer& keys, bool as_strings) {
    Prune();
    std::sort(entries_.begin(), entries_.end());
    if (!as_strings) {
      for (const Entry& entry : entries_) {
        std::memcpy(&keys.integers.emplace_back(), entry.key.data(),
                    sizeof(uint64_t));
      }
      return;
    }
    keys.bytes.resize(num_bytes_);
    keys.strings.reserve(entries_.size());
    char* next = keys.bytes.data();
    for (const Entry& entry : entries_) {
      keys.strings.emplace_back(next, entry.key.size());
      next = std::copy(entry.key.begin(), entry.key.end(), next);
    }
  }

 private:
  struct Entry {
    uint64_t fingerprint;
    std::string key;

    bool operator<(const Entry& other) const {
      return fingerprint < other.fingerprint;
    }
  };

  void Prune() {
    if (entries_.size() > max_keys_) {
      const auto cut = entries_.begin() + static_cast<ptrdiff_t>(max_keys_);
      std::nth_element(entries_.begin(), cut, entries_.end());
      while (entries_.size() > max_keys_) DropLast();
    }
    if (num_bytes_ <= max_bytes_) return;
    std::sort(entries_.begin(), entries_.end());
    while (num_bytes_ > max_bytes_ && entries_.size() > 1) DropLast();
  }

  void DropLast() {
    threshold_ = std::min(threshold_, entries_.back().fingerprint);
    num_bytes_ -= entries_.back().key.size();
    entries_.pop_back();
  }

  uint64_t max_keys_;
  uint64_t max_bytes_;
  uint64_t num_bytes_ = 0;
  uint64_t threshold_ = std::numeric_limits<uint64_t>::max();
  std::deque<Entry> entries_;  // A vector triples its memory as it grows.
};

// `count` keys from `first` on, going round the end if need be.
template <class Key>
std::span<const Key> Around(const std::vector<Key>& keys, size_t first,
                            size_t count, std::vector<Key>& storage) {
  const std::span<const Key> tail = std::span(keys).subspan(first);
  if (count <= tail.size()) return tail.first(count);
  const std::span<const Key> head = std::span(keys).first(count - tail.size());
  storage.assign(tail.begin(), tail.end());
  storage.insert(storage.end(), head.begin(), head.end());
  return storage;
}

}  // namespace

absl::StatusOr<std::unique_ptr<FileKeys>> FileKeys::Read(KeyReader& reader,
                                                         uint64_t max_keys,
                                                         uint64_t max_bytes) {
  Sampler sampler(max_keys, max_bytes);
  const auto add = [&sampler](uint64_t fingerprint, std::string_view key) {
    sampler.Add(fingerprint, key);
  };
  std::unique_ptr<FileKeys> file(new FileKeys);
  BLOOMLAB_ASSIGN_OR_RETURN(file->summary_, CountKeys(reader, add));
  if (file->summary_.num_read == 0) {
    return BadInput("%s is empty: it holds no keys", reader.name());
  }
  sampler.MoveTo(file->keys_, /*as_strings=*/KeyBytes(reader.kind()) != 8);
  return file;
}

KeyBatch FileKeys::Get(uint64_t seed, uint64_t first, size_t count,
                       KeyBuffer& buffer) const {
  first = (DeriveSeed(seed, 0) % capacity() + first) % capacity();
  if (has_strings()) return Around(keys_.strings, first, count, buffer.strings);
  return Around(keys_.integers, first, count, buffer.integers);
}

}  // namespace bloomlab
