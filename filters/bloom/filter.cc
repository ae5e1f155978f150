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
#include "bloomlab/filters/internal/answers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// The one-key calls of a filter whose hash is not fused with its probe.
template <class Key>
struct Unfused {
  static uint64_t Hash(const Core& core, Key key) {
    uint64_t hash = 0;
    core.draws.hash()(std::span(&key, 1), &hash);
    return hash;
  }

  static void Insert(const Core& core, Key key) {
    if (core.draws.strategy().scheme == Scheme::kRemix)
      return core.kernels->insert_hash(core, Hash(core, key));
    core.kernels->insert(core.draws, std::span(&key, 1), core.words);
  }

  static bool Lookup(const Core& core, Key key) {
    if (core.draws.strategy().scheme == Scheme::kRemix)
      return core.kernels->lookup_hash(core, Hash(core, key));
    bool found = false;
    core.kernels->lookup(core.draws, std::span(&key, 1), core.words, &found);
    return found;
  }

  static constexpr KeyCalls<Key> kCalls = {Insert, Lookup, Hash};
};

// A batch kernel takes 30 ns to start and drain, so these go one by one.
constexpr size_t kFewKeys = 7;

// For a few keys under `remix`, calls use(index, hash) for each and returns
// true.
template <class Use>
bool ForFewHashes(const Draws& draws, KeyBatch keys, const Use& use) {
  std::array<uint64_t, kFewKeys> hashes;
  if (keys.size() > hashes.size() || draws.strategy().scheme != Scheme::kRemix)
    return false;
  draws.hash()(keys, hashes.data());
  for (size_t i = 0; i < keys.size(); ++i) use(i, hashes[i]);
  return true;
}

absl::Status CheckBloom(const FilterSpec& spec) {
  if (spec.type->AsBloom() == nullptr)
    return BadInput("%s is not a Bloom filter layout", spec.type->name);
  if (spec.strategy.hash == nullptr) return BadInput("a filter needs a hash");
  return spec.type->Check(spec);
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
  keys.ForEachBatch(draws, [&](KeyBatch batch) {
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

Filter::Filter(const FilterSpec& spec, uint64_t seed, const Target& target,
               BitArray bits)
    : layout_(spec.type->AsBloom()),
      geometry_(layout_->GeometryOf(spec)),
      core_{
          .integer = Unfused<uint64_t>::kCalls,
          .string = Unfused<std::string_view>::kCalls,
          .fused_hash = {},
          .words = bits.words().data(),
          .kernels = layout_->kernels_on(target, RangesOf(*layout_, geometry_)),
          .draws = {spec.strategy, seed, RangesOf(*layout_, geometry_),
                    target}},
      bits_(std::move(bits)) {
  if (strategy().scheme == Scheme::kRemix) core_.kernels->fuse(core_);
}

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
  BLOOMLAB_RETURN_IF_ERROR(CheckBloom(spec));
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(spec.num_bits));
  return Filter(spec, seed, target, std::move(bits));
}

absl::StatusOr<std::unique_ptr<const Filter>> Filter::View(
    const FilterSpec& spec, uint64_t seed, std::span<const uint64_t> words) {
  BLOOMLAB_RETURN_IF_ERROR(CheckBloom(spec));
  if (words.size() != (spec.num_bits + 63) / 64) {
    return BadInput("%d words do not hold M = %d bits", words.size(),
                    spec.num_bits);
  }
  // This target reads split256 by whole lines, and here the last is half a one.
  const bool reads_past = spec.num_bits % 512 == 256 &&
                          Targets().front().name == "AVX3_DL" &&
                          Targets().size() > 1;
  return std::unique_ptr<const Filter>(new Filter(
      spec, seed, Targets()[reads_past ? 1 : 0], BitArray::Borrow(words)));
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
  return Filter(spec(), seed(), target(), std::move(bits));
}

void Filter::Insert(const AnyKeys& keys) { InsertParallel(keys, 1); }

void Filter::InsertParallel(const AnyKeys& keys, int num_threads) {
  if (keys.size() >= kMinBulkKeys)
    return BulkInsert(*core_.kernels, core_.draws, keys, mutable_words(),
                      num_threads);
  keys.ForEachBatch(core_.draws, [&](KeyBatch batch) {
    const bool few =
        ForFewHashes(core_.draws, batch, [&](size_t, uint64_t hash) {
          core_.kernels->insert_hash(core_, hash);
        });
    if (!few) core_.kernels->insert(core_.draws, batch, core_.words);
  });
}

absl::Status Filter::MayContain(const AnyKeys& keys,
                                std::span<bool> found) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckRoom(keys.size(), found));
  MayContain(keys, found.data());
  return absl::OkStatus();
}

void Filter::MayContain(const AnyKeys& keys, bool* found) const {
  keys.ForEachBatch(core_.draws, [&](KeyBatch batch) {
    const bool few =
        ForFewHashes(core_.draws, batch, [&](size_t i, uint64_t hash) {
          found[i] = core_.kernels->lookup_hash(core_, hash);
        });
    if (!few) core_.kernels->lookup(core_.draws, batch, words().data(), found);
    found += batch.size();
  });
}

size_t Filter::CountMayContain(const AnyKeys& keys) const {
  size_t count = 0;
  keys.ForEachBatch(core_.draws, [&](KeyBatch batch) {
    count += CountFound(batch, [this](KeyBatch run, std::span<bool> found) {
      MayContain(run, found.data());
    });
  });
  return count;
}

absl::Status Filter::InsertHashes(std::span<const uint64_t> hashes) {
  BLOOMLAB_RETURN_IF_ERROR(CheckTakesHashes(strategy()));
  BulkInsert(*core_.kernels, Draws(core_.draws.ranges(), target()), hashes,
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
  if (hashes.size() <= kFewKeys) {
    for (const uint64_t hash : hashes)
      *found++ = core_.kernels->lookup_hash(core_, hash);
    return absl::OkStatus();
  }
  core_.kernels->lookup(Draws(core_.draws.ranges(), target()), hashes,
                        words().data(), found);
  return absl::OkStatus();
}

void Filter::InsertConcurrent(const AnyKeys& keys) {
  InsertAtomically(*core_.kernels, core_.draws, keys, mutable_words().data());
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
  VisitWords(*core_.kernels, core_.draws, keys, all,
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
  VisitWords(*core_.kernels, core_.draws, keys, words().data(),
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
