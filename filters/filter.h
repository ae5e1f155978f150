// A Bloom filter, configured at run time and fastest on batches.
//
//   absl::StatusOr<Filter> filter =
//       Filter::Create({.num_keys = 1'000'000, .fpr = 0.01});
//   filter->Insert("apple");
//   filter->Insert(ids);  // A vector of integers or of strings.
//   if (filter->MayContain("pear")) ...
//
// Const methods are safe from many threads, and so are the Concurrent ones
// beside each other. For one key at a time, typed_filter.h is faster;
// filter_file.h saves and loads.

#ifndef BLOOMLAB_FILTERS_FILTER_H_
#define BLOOMLAB_FILTERS_FILTER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bloomlab/filters/bit_array.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/draws.h"
#include "bloomlab/hashing/key_batch.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {

struct Kernels;

struct FilterOptions {
  // Any two of the first three, with K if you like (see sizing.h), or just
  // num_bits and k. num_bits is a ceiling, rounded down to whole blocks.
  std::optional<uint64_t> num_keys = {};
  std::optional<double> fpr = {};
  std::optional<uint64_t> num_bits = {};
  std::optional<int> k = {};

  // Names as in `bloomlab list`; an empty one means the default.
  std::string layout = {};
  std::string hash = "xxh3";
  std::string scheme = {};
  uint64_t seed = 0;
  std::optional<int> hash_bits = {};  // Keeps only the hash's low bits.
  std::string target = {};
};

class Filter {
 public:
  // Fails on options without meaning, and when memory is short.
  static absl::StatusOr<Filter> Create(const FilterOptions& options);

  // Filters move; a copy can be large and can fail, so it is asked for.
  absl::StatusOr<Filter> Clone() const;

  void Insert(uint64_t key);
  void Insert(std::string_view key);
  void Insert(KeyBatch keys);
  void Insert(std::span<const std::string> keys);

  // False means that the key was never inserted. A batch writes one answer a
  // key, so `found` must have room for as many.
  bool MayContain(uint64_t key) const;
  bool MayContain(std::string_view key) const;
  void MayContain(KeyBatch keys, bool* found) const;
  void MayContain(std::span<const std::string> keys, bool* found) const;
  size_t CountMayContain(KeyBatch keys) const;

  // For keys that are already hashed to 64 good bits. The filter's own hash of
  // a key stands for that key. Only `remix` with a 64-bit hash works so;
  // these fail under any other strategy.
  absl::Status InsertHashes(std::span<const uint64_t> hashes);
  absl::Status MayContainHashes(std::span<const uint64_t> hashes,
                                bool* found) const;

  // Insert(keys), on several threads: all cores for 0. Both take up to 256 MiB
  // of scratch memory for millions of keys, and do without if there is none.
  void InsertParallel(KeyBatch keys, int num_threads = 0);

  // Atomic forms, for a filter that other threads use at the same time.
  void InsertConcurrent(KeyBatch keys);
  void MayContainConcurrent(KeyBatch keys, bool* found) const;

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
  std::vector<std::vector<uint64_t>> BitsOf(KeyBatch keys) const;

  const Layout& layout() const { return *layout_; }
  const Geometry& geometry() const { return geometry_; }
  const Strategy& strategy() const { return draws_.strategy(); }
  const Target& target() const { return draws_.target(); }
  uint64_t seed() const { return draws_.seed(); }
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
  Filter(const Layout& layout, const Geometry& geometry, Draws draws,
         BitArray bits);

  template <class Key>
  void InsertOne(Key key);
  template <class Key>
  bool MayContainOne(Key key) const;

  const Layout* layout_;
  Geometry geometry_;
  Draws draws_;
  const Kernels* kernels_;
  BitArray bits_;
};

}  // namespace bloomlab

#endif  // BLOOMLAB_FILTERS_FILTER_H_
