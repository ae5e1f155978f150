#include "bloomlab/filters/filter.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <utility>

#include "bloomlab/filters/bulk_insert.h"
#include "bloomlab/filters/fill.h"
#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/sizing.h"
#include "bloomlab/hashing/status.h"

namespace bloomlab {
namespace {

absl::StatusOr<Plan> PlanFor(const FilterOptions& options,
                             const Strategy& strategy) {
  const Goal goal = {options.num_keys, options.fpr, options.num_bits,
                     options.k};
  if (options.layout.empty()) return MakeDefaultPlan(goal, strategy);
  BLOOMLAB_ASSIGN_OR_RETURN(const Layout* layout, FindLayout(options.layout));
  return MakePlan(*layout, goal, strategy);
}

// Calls use(views, index of the first) for each run of the strings.
template <class Use>
void ForEachViews(std::span<const std::string> keys, const Use& use) {
  std::vector<std::string_view> views;
  constexpr size_t kRun = 4096;
  for (size_t first = 0; first < keys.size(); first += kRun) {
    const auto run = keys.subspan(first, std::min(kRun, keys.size() - first));
    views.assign(run.begin(), run.end());
    use(KeyBatch(views), first);
  }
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

template <class Operator>
absl::Status Combine(Filter& filter, const Filter& other, Operator op) {
  if (filter.Describe() != other.Describe()) {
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
      kernels_(&KernelsFor(layout, draws_.target())),
      bits_(std::move(bits)) {}

absl::StatusOr<Filter> Filter::Create(const FilterOptions& options) {
  BLOOMLAB_ASSIGN_OR_RETURN(
      const Strategy strategy,
      FindStrategy(options.hash, options.scheme, options.hash_bits));
  BLOOMLAB_ASSIGN_OR_RETURN(const Target* target, FindTarget(options.target));
  BLOOMLAB_ASSIGN_OR_RETURN(const Plan plan, PlanFor(options, strategy));
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits,
                            BitArray::Create(plan.geometry.num_bits()));
  return Filter(*plan.layout, plan.geometry,
                Draws(strategy, options.seed,
                      RangesOf(*plan.layout, plan.geometry), *target),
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
  return absl::StrFormat("%s, M = %d, K = %d, %s (%d bits), %s, seed %d",
                         layout_->name, num_bits(), k(), strategy().hash->name,
                         strategy().hash_bits, SchemeName(strategy().scheme),
                         seed());
}

absl::StatusOr<Filter> Filter::Clone() const {
  BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(num_bits()));
  std::copy(words().begin(), words().end(), bits.words().begin());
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

void Filter::Insert(KeyBatch keys) {
  const bool few =
      ForFewHashes(draws_, keys, [this](size_t /*key*/, uint64_t hash) {
        kernels_->insert_hash(draws_, hash, mutable_words().data());
      });
  if (!few) InsertParallel(keys, 1);
}

void Filter::Insert(std::span<const std::string> keys) {
  ForEachViews(keys, [this](KeyBatch views, size_t) { Insert(views); });
}

void Filter::InsertParallel(KeyBatch keys, int num_threads) {
  BulkInsert(*kernels_, draws_, keys, mutable_words(), num_threads);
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

void Filter::MayContain(KeyBatch keys, bool* found) const {
  const bool few =
      ForFewHashes(draws_, keys, [this, found](size_t key, uint64_t hash) {
        found[key] = kernels_->lookup_hash(draws_, hash, words().data());
      });
  if (!few) kernels_->lookup(draws_, keys, words().data(), found);
}

void Filter::MayContain(std::span<const std::string> keys, bool* found) const {
  ForEachViews(keys, [this, found](KeyBatch views, size_t first) {
    MayContain(views, found + first);
  });
}

size_t Filter::CountMayContain(KeyBatch keys) const {
  constexpr size_t kRun = 8192;
  std::array<bool, kRun> found;
  size_t count = 0;
  for (size_t first = 0; first < keys.size(); first += kRun) {
    const KeyBatch run = keys.Slice(first, kRun);
    MayContain(run, found.data());
    uint16_t in_run = 0;  // Narrow, so that the sum is vectorised well.
    for (size_t i = 0; i < run.size(); ++i)
      in_run += std::bit_cast<uint8_t>(found[i]);
    count += in_run;
  }
  return count;
}

absl::Status Filter::InsertHashes(std::span<const uint64_t> hashes) {
  BLOOMLAB_RETURN_IF_ERROR(CheckTakesHashes(strategy()));
  BulkInsert(*kernels_, Draws(draws_.ranges(), target()), hashes,
             mutable_words(), 1);
  return absl::OkStatus();
}

absl::Status Filter::MayContainHashes(std::span<const uint64_t> hashes,
                                      bool* found) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckTakesHashes(strategy()));
  kernels_->lookup(Draws(draws_.ranges(), target()), hashes, words().data(),
                   found);
  return absl::OkStatus();
}

void Filter::InsertConcurrent(KeyBatch keys) {
  InsertAtomically(*kernels_, draws_, keys, mutable_words().data());
}

void Filter::MayContainConcurrent(KeyBatch keys, bool* found) const {
  const uint64_t* const all = words().data();
  std::fill_n(found, keys.size(), true);
  kernels_->visit(
      draws_, keys, all,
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

void Filter::Clear() {
  std::fill(mutable_words().begin(), mutable_words().end(), 0);
}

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

std::vector<std::vector<uint64_t>> Filter::BitsOf(KeyBatch keys) const {
  std::vector<std::vector<uint64_t>> bits(keys.size());
  for (std::vector<uint64_t>& of_key : bits) of_key.reserve(k());
  kernels_->visit(draws_, keys, words().data(),
                  [&bits](size_t key, uint64_t word, uint64_t mask) {
                    for (; mask != 0; mask &= mask - 1)
                      bits[key].push_back(64 * word + std::countr_zero(mask));
                  });
  for (std::vector<uint64_t>& of_key : bits) {
    std::sort(of_key.begin(), of_key.end());
    of_key.erase(std::unique(of_key.begin(), of_key.end()), of_key.end());
  }
  return bits;
}

}  // namespace bloomlab
