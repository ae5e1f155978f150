#include "bloomlab/filters/filter.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <utility>

#include "bloomlab/filters/bloom/bulk_insert.h"
#include "bloomlab/filters/bloom/fill.h"
#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/internal/count_found.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

absl::Status CheckRoom(size_t num_keys, std::span<bool> found) {
  if (found.size() == num_keys) return absl::OkStatus();
  return BadInput("there are %d keys, but %d places for their answers",
                  num_keys, found.size());
}

template <class Key>
uint64_t HashOf(const Draws& draws, Key key) {
  uint64_t hash = 0;
  draws.hash()(std::span(&key, 1), &hash);
  return hash;
}

// A batch kernel takes 30 ns to start and drain. So for a few keys under
// `remix` this calls use(index, hash) for each, and returns true.
template <class Use>
bool ForFewHashes(const Draws& draws, KeyBatch keys, const Use& use) {
  std::array<uint64_t, 7> hashes;
  if (keys.size() > hashes.size() || draws.strategy().scheme != Scheme::kRemix)
    return false;
  draws.hash()(keys, hashes.data());
  for (size_t i = 0; i < keys.size(); ++i) use(i, hashes[i]);
  return true;
}

absl::Status CheckTakesHashes(const Strategy& strategy) {
  if (strategy.scheme == Scheme::kRemix && strategy.hash_bits == 64)
    return absl::OkStatus();
  return BadInput(
      "ready-made hashes need the remix scheme and a 64-bit hash, not %s with "
      "%d bits",
      SchemeName(strategy.scheme), strategy.hash_bits);
}

// The visit kernel, with each key's index among all the keys.
template <class Visit>
void VisitWords(const Kernels& kernels, const Draws& draws, const AnyKeys& keys,
                const uint64_t* words, const Visit& visit) {
  size_t first = 0;
  keys.ForEachBatch([&](KeyBatch batch) {
    kernels.visit(draws, batch, words,
                  [&visit, first](size_t key, uint64_t word, uint64_t mask) {
                    visit(first + key, word, mask);
                  });
    first += batch.size();
  });
}

template <class Operator>
absl::Status Combine(Filter& filter, const Filter& other, Operator op) {
  if (filter.spec() != other.spec() || filter.seed() != other.seed()) {
    return BadInput("the filters differ: one is %s; the other is %s",
                    filter.Describe(), other.Describe());
  }
  const std::span<uint64_t> words = filter.mutable_words();
  std::transform(words.begin(), words.end(), other.words().begin(),
                 words.begin(), op);
  return absl::OkStatus();
}

}  // namespace

Filter::Filter(const Layout& layout, const Geometry& geometry, Draws draws,
               BitArray bits)
    : layout_(&layout),
      geometry_(geometry),
      draws_(std::move(draws)),
      kernels_(layout.kernels_on(draws_.target())),
      bits_(std::move(bits)) {}

Filter::Filter(Filter&&) noexcept = default;
Filter& Filter::operator=(Filter&&) noexcept = default;
Filter::~Filter() = default;

absl::StatusOr<Filter> Filter::Create(const FilterOptions& options) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Target* target, FindTarget(options.target));
  BLOOMLAB_ASSIGN_OR_RETURN(const Sizing sizing, Resolve(options));
  return FromSpec(sizing.spec, options.seed.value_or(DefaultSeed(sizing.spec)),
                  *target);
}

absl::StatusOr<Filter> Filter::FromSpec(const FilterSpec& spec, uint64_t seed,
                                        const Target& target) {
  const Layout* layout = spec.type->AsBloom();
  if (layout == nullptr) {
    return BadInput("%s is not a Bloom filter layout", spec.type->name);
  }
  if (spec.strategy.hash == nullptr) return BadInput("a filter needs a hash");
  BLOOMLAB_ASSIGN_OR_RETURN(
      const Geometry geometry,
      layout->MakeGeometry(spec.num_bits, spec.parameter));
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(spec.num_bits));
  return Filter(*layout, geometry,
                Draws(spec.strategy, seed, RangesOf(*layout, geometry), target),
                std::move(bits));
}

FilterOptions Filter::options() const {
  return {.num_bits = num_bits(),
          .k = k(),
          .layout = layout_->name,
          .hash = strategy().hash->name,
          .scheme = SchemeName(strategy().scheme),
          .seed = seed(),
          .hash_bits = strategy().hash_bits,
          .target = target().name};
}

std::string Filter::Describe() const {
  return absl::StrFormat("%s, seed %d", spec().Describe(), seed());
}

absl::StatusOr<Filter> Filter::Clone() const {
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(num_bits()));
  std::ranges::copy(words(), bits.words().begin());
  return Filter(*layout_, geometry_, draws_, std::move(bits));
}

void Filter::Insert(uint64_t key) { InsertOne(key); }
void Filter::Insert(std::string_view key) { InsertOne(key); }

template <class Key>
void Filter::InsertOne(Key key) {
  if (strategy().scheme != Scheme::kRemix)
    return Insert(KeyBatch(std::span(&key, 1)));
  kernels_->insert_hash(draws_, HashOf(draws_, key), mutable_words().data());
}

void Filter::Insert(const AnyKeys& keys) { InsertParallel(keys, 1); }

void Filter::InsertParallel(const AnyKeys& keys, int num_threads) {
  if (keys.size() >= kMinBulkKeys)
    return BulkInsert(*kernels_, draws_, keys, mutable_words(), num_threads);
  uint64_t* const all = mutable_words().data();
  keys.ForEachBatch([&](KeyBatch batch) {
    const bool few = ForFewHashes(draws_, batch, [&](size_t, uint64_t hash) {
      kernels_->insert_hash(draws_, hash, all);
    });
    if (!few) kernels_->insert(draws_, batch, all);
  });
}

bool Filter::MayContain(uint64_t key) const { return MayContainOne(key); }
bool Filter::MayContain(std::string_view key) const {
  return MayContainOne(key);
}

template <class Key>
bool Filter::MayContainOne(Key key) const {
  if (strategy().scheme == Scheme::kRemix)
    return kernels_->lookup_hash(draws_, HashOf(draws_, key), words().data());
  bool found = false;
  MayContain(std::span(&key, 1), &found);
  return found;
}

absl::Status Filter::MayContain(const AnyKeys& keys,
                                std::span<bool> found) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckRoom(keys.size(), found));
  MayContain(keys, found.data());
  return absl::OkStatus();
}

void Filter::MayContain(const AnyKeys& keys, bool* found) const {
  keys.ForEachBatch([&](KeyBatch batch) {
    const bool few = ForFewHashes(draws_, batch, [&](size_t i, uint64_t hash) {
      found[i] = kernels_->lookup_hash(draws_, hash, words().data());
    });
    if (!few) kernels_->lookup(draws_, batch, words().data(), found);
    found += batch.size();
  });
}

size_t Filter::CountMayContain(const AnyKeys& keys) const {
  size_t count = 0;
  keys.ForEachBatch([&](KeyBatch batch) {
    count += CountFound(batch, [this](KeyBatch run, std::span<bool> found) {
      MayContain(run, found.data());
    });
  });
  return count;
}

absl::Status Filter::InsertHashes(std::span<const uint64_t> hashes) {
  BLOOMLAB_RETURN_IF_ERROR(CheckTakesHashes(strategy()));
  BulkInsert(*kernels_, Draws(draws_.ranges(), target()), hashes,
             mutable_words(), 1);
  return absl::OkStatus();
}

absl::Status Filter::MayContainHashes(std::span<const uint64_t> hashes,
                                      std::span<bool> found) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckRoom(hashes.size(), found));
  return MayContainHashes(hashes, found.data());
}

absl::Status Filter::MayContainHashes(std::span<const uint64_t> hashes,
                                      bool* found) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckTakesHashes(strategy()));
  kernels_->lookup(Draws(draws_.ranges(), target()), hashes, words().data(),
                   found);
  return absl::OkStatus();
}

void Filter::InsertConcurrent(const AnyKeys& keys) {
  InsertAtomically(*kernels_, draws_, keys, mutable_words().data());
}

absl::Status Filter::MayContainConcurrent(const AnyKeys& keys,
                                          std::span<bool> found) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckRoom(keys.size(), found));
  MayContainConcurrent(keys, found.data());
  return absl::OkStatus();
}

void Filter::MayContainConcurrent(const AnyKeys& keys, bool* found) const {
  const uint64_t* const all = words().data();
  std::fill_n(found, keys.size(), true);
  VisitWords(*kernels_, draws_, keys, all,
             [all, found](size_t key, uint64_t word, uint64_t mask) {
               found[key] &=
                   (mask & ~__atomic_load_n(all + word, __ATOMIC_RELAXED)) == 0;
             });
}

absl::Status Filter::UnionWith(const Filter& other) {
  return Combine(*this, other, std::bit_or<>());
}

absl::Status Filter::IntersectWith(const Filter& other) {
  return Combine(*this, other, std::bit_and<>());
}

void Filter::Clear() { std::ranges::fill(mutable_words(), 0); }

double Filter::Fill() const {
  return static_cast<double>(CountOnes(words(), 0, num_bits())) /
         static_cast<double>(num_bits());
}

double Filter::EstimatedCount() const {
  return EstimateCount(geometry_, CountOnes(words(), 0, num_bits()));
}

double Filter::FprFromFill() const {
  return bloomlab::FprFromFill(geometry_, words());
}

std::vector<std::vector<uint64_t>> Filter::BitsOf(const AnyKeys& keys) const {
  std::vector<std::vector<uint64_t>> bits(keys.size());
  for (std::vector<uint64_t>& of_key : bits) of_key.reserve(k());
  VisitWords(*kernels_, draws_, keys, words().data(),
             [&bits](size_t key, uint64_t word, uint64_t mask) {
               for (; mask != 0; mask &= mask - 1)
                 bits[key].push_back(64 * word + std::countr_zero(mask));
             });
  for (std::vector<uint64_t>& of_key : bits) {
    std::ranges::sort(of_key);
    of_key.erase(std::unique(of_key.begin(), of_key.end()), of_key.end());
  }
  return bits;
}

}  // namespace bloomlab
