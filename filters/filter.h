// A Bloom filter, configured at run time and fastest on batches.
//
//   absl::StatusOr<Filter> filter =
//       Filter::Create({.num_keys = 1'000'000, .fpr = 0.01});
//   filter->Insert("apple");
//   filter->Insert(ids);  // A vector of integers or of strings.
//   if (filter->MayContain("pear")) ...
//
// Const methods are safe from many threads, and so are the Concurrent ones
// beside each other. filter_file.h saves and loads, and filter_group.h asks
// many filters for one key.

#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bloomlab/filters/any_keys.h"
#include "bloomlab/filters/filter_options.h"
#include "bloomlab/filters/internal/bit_array.h"
#include "bloomlab/filters/internal/core.h"
#include "bloomlab/filters/layout.h"

namespace bloomlab {

class Filter {
 public:
  // Both fail on a request without meaning, and when memory is short.
  static absl::StatusOr<Filter> Create(const FilterOptions& options);
  static absl::StatusOr<Filter> FromSpec(
      const FilterSpec& spec, uint64_t seed,
      const Target& target = Targets().front());

  // Answers from `words` where they lie, which must outlive the result. They
  // are those of words(); lookups are fastest if they start on a 64-byte
  // boundary.
  static absl::StatusOr<std::unique_ptr<const Filter>> View(
      const FilterSpec& spec, uint64_t seed, std::span<const uint64_t> words);

  // Filters move. A copy can be large and can fail, so it takes a call.
  Filter(Filter&&) noexcept;
  Filter& operator=(Filter&&) noexcept;
  ~Filter();
  absl::StatusOr<Filter> Clone() const;

  void Insert(uint64_t key) { core_.integer.insert(core_, key); }
  void Insert(std::string_view key) { core_.string.insert(core_, key); }
  void Insert(const AnyKeys& keys);
  void Insert(std::initializer_list<std::string_view> keys) {
    Insert(AnyKeys(keys));
  }

  // False means that the key was never inserted.
  bool MayContain(uint64_t key) const {
    return core_.integer.lookup(core_, key);
  }
  bool MayContain(std::string_view key) const {
    return core_.string.lookup(core_, key);
  }
  // One answer per key. Fails unless `found` has as many elements.
  absl::Status MayContain(const AnyKeys& keys, std::span<bool> found) const;
  void MayContain(const AnyKeys& keys, bool* found) const;
  size_t CountMayContain(const AnyKeys& keys) const;

  // Inserts, and says whether the key was new: what !MayContain(key) would have
  // said just before. So a new key is taken for an old one with chance F. In a
  // batch, a repeated key is new at most once.
  bool InsertIfNew(uint64_t key);
  bool InsertIfNew(std::string_view key);
  absl::Status InsertIfNew(const AnyKeys& keys, std::span<bool> is_new);

  // 0.25 and 0.75 would be one key: pass a float's bits, or its bytes. And
  // {"a", "b"} would be one string_view, from one pointer to the other.
  void Insert(LossyKey auto key) = delete;
  bool InsertIfNew(LossyKey auto key) = delete;
  bool InsertIfNew(std::initializer_list<std::string_view>) = delete;
  bool MayContain(LossyKey auto key) const = delete;
  bool MayContain(std::initializer_list<std::string_view>) const = delete;

  // For keys that are already hashed to 64 good bits. The filter's own hash of
  // a key stands for that key. Only `remix` with a 64-bit hash works so;
  // these fail under any other strategy.
  absl::Status InsertHashes(std::span<const uint64_t> hashes);
  absl::Status MayContainHashes(std::span<const uint64_t> hashes,
                                std::span<bool> found) const;
  absl::Status MayContainHashes(std::span<const uint64_t> hashes,
                                bool* found) const;

  // Insert(keys), on several threads: all cores for 0. Both take up to 256 MiB
  // of scratch memory for millions of keys, and do without if there is none.
  void InsertParallel(const AnyKeys& keys, int num_threads = 0);

  // Atomic forms, for a filter that other threads use at the same time.
  void InsertConcurrent(const AnyKeys& keys);
  absl::Status MayContainConcurrent(const AnyKeys& keys,
                                    std::span<bool> found) const;
  void MayContainConcurrent(const AnyKeys& keys, bool* found) const;

  // Both fail unless the filters agree in everything but their bits. A union
  // is the filter of both key sets; an intersection holds their common keys,
  // with a higher F than a filter built from those alone.
  absl::Status UnionWith(const Filter& other);
  absl::Status IntersectWith(const Filter& other);
  void Clear();

  double Fill() const;            // The share of bits set.
  double EstimatedCount() const;  // Of distinct keys inserted.
  double FprFromFill() const;     // The F that the bits now set imply.

  // The distinct bits that each key would set, in rising order.
  std::vector<std::vector<uint64_t>> BitsOf(const AnyKeys& keys) const;

  FilterSpec spec() const { return {layout_, num_bits(), k(), strategy()}; }
  const Layout& layout() const { return *layout_; }
  const Geometry& geometry() const { return geometry_; }
  const Strategy& strategy() const { return core_.draws.strategy(); }
  const Target& target() const { return core_.draws.target(); }
  uint64_t seed() const { return core_.draws.seed(); }
  uint64_t num_bits() const { return geometry_.num_bits(); }
  int k() const { return geometry_.k; }
  // Options that create an empty filter like this one.
  FilterOptions options() const;
  // The same in a line for people, without the target.
  std::string Describe() const;

  // Bit i is bit i % 64 of word i / 64. Bits past num_bits() must stay 0.
  std::span<const uint64_t> words() const { return bits_.words(); }
  std::span<uint64_t> mutable_words() { return bits_.words(); }

 private:
  friend class FilterGroup;

  Filter(const FilterSpec& spec, uint64_t seed, const Target& target,
         BitArray bits);

  const Layout* layout_;
  Geometry geometry_;
  Core core_;
  BitArray bits_;
};

}  // namespace bloomlab
