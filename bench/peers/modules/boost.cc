// Boost.Bloom, in each form that is fast enough, and accurate enough, to have a
// chance in a case. Every form runs with Boost's own hash and with XXH3.

#include <boost/bloom.hpp>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/filters/internal/bit_array.h"
#include "bloomlab/hashing/internal/status.h"
#include "bloomlab/hashing/internal/xxhash.h"

namespace bloomlab {
namespace {

using boost::bloom::block;
using boost::bloom::fast_multiblock32;
using boost::bloom::fast_multiblock64;
using boost::bloom::multiblock;

struct Xxh3 {
  using is_avalanching = std::true_type;  // So that Boost adds no mixer.

  size_t operator()(uint64_t key) const { return XXH3_64bits(&key, 8); }
  size_t operator()(std::string_view key) const {
    return XXH3_64bits(key.data(), key.size());
  }
};

// Lends the filter a BitArray, so that it has the same pages as ours.
template <class T>
struct Lender {
  using value_type = T;

  T* allocate(size_t) const { return memory; }
  void deallocate(T*, size_t) const {}
  friend bool operator==(const Lender&, const Lender&) = default;

  T* memory;
};

template <class Filter>
class BoostFilter final : public AnyFilter {
 public:
  using Key = typename Filter::value_type;

  static absl::StatusOr<std::unique_ptr<AnyFilter>> Create(
      const FilterSpec& spec, const BuildOptions&) {
    // Boost pads its array by less than three cache lines.
    BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits,
                              BitArray::Create(spec.num_bits + 1536));
    return std::make_unique<BoostFilter>(spec, std::move(bits));
  }

  static double Fpr(const FilterSpec& spec, uint64_t num_keys) {
    return Filter::fpr_for(num_keys, spec.num_bits);
  }

  BoostFilter(const FilterSpec& spec, BitArray bits)
      : AnyFilter(spec),
        bits_(std::move(bits)),
        filter_(spec.num_bits,
                Lender<unsigned char>{
                    reinterpret_cast<unsigned char*>(bits_.words().data())}) {}

  std::span<const std::byte> bytes() const override {
    return std::as_bytes(bits_.words());
  }
  void Clear() override { filter_.clear(); }

  // As a local, the filter's fields can stay in registers across its stores.
  [[gnu::flatten]] absl::Status Insert(KeyBatch batch, Api api) override {
    const std::span<const Key> keys = KeysOf(batch);
    Filter filter = std::move(filter_);
    if (api == Api::kBatch) {
      filter.insert(keys.begin(), keys.end());
    } else {
      for (const Key& key : keys) filter.insert(key);
    }
    filter_ = std::move(filter);
    return absl::OkStatus();
  }

  [[gnu::flatten]] void MayContain(KeyBatch batch, std::span<bool> answers,
                                   Api api) const override {
    bool* found = answers.data();
    const std::span<const Key> keys = KeysOf(batch);
    if (api == Api::kBatch) {
      filter_.may_contain(keys.begin(), keys.end(),
                          [&](const Key&, bool answer) { *found++ = answer; });
    } else {
      for (const Key& key : keys) *found++ = filter_.may_contain(key);
    }
  }

 private:
  static std::span<const Key> KeysOf(KeyBatch batch) {
    if constexpr (std::is_integral_v<Key>) {
      return batch.integers();
    } else {
      return batch.strings();
    }
  }

  BitArray bits_;
  Filter filter_;
};

using Specs = std::vector<FilterSpec>;

template <class Filter>
FilterSpec SpecOf(const char* layout, const Hash& hash) {
  static const AdapterType type(
      layout, {"boost", BLOOMLAB_PEER_TARGET, 8 * Filter::stride,
               BoostFilter<Filter>::Fpr, BoostFilter<Filter>::Create});
  return {&type, 0, Filter::k * Filter::subfilter::k, {&hash}};
}

template <class Key, size_t kBlocks, class Subfilter, size_t kStride,
          class Hasher>
using Form = boost::bloom::filter<Key, kBlocks, Subfilter, kStride, Hasher,
                                  Lender<unsigned char>>;

template <class Key, size_t kBlocks, class Sub, size_t kStride = 0>
void Add(Specs& specs, const char* layout) {
  static const Hash own = {.name = "boost"}, xxh3 = {.name = "xxh3"};
  specs.push_back(
      SpecOf<Form<Key, kBlocks, Sub, kStride, boost::hash<Key>>>(layout, own));
  specs.push_back(SpecOf<Form<Key, kBlocks, Sub, kStride, Xxh3>>(layout, xxh3));
}

template <class Key>
void AddForms(std::string_view case_name, Specs& s) {
  if (case_name == "1pct") {
    Add<Key, 1, fast_multiblock32<5>>(s, "fast_multiblock32<5>");
    Add<Key, 1, fast_multiblock32<8>>(s, "fast_multiblock32<8>");
    Add<Key, 1, fast_multiblock32<8>, 1>(s, "fast_multiblock32<8> stride 1");
    Add<Key, 1, fast_multiblock64<4>>(s, "fast_multiblock64<4>");
    Add<Key, 1, fast_multiblock64<4>, 1>(s, "fast_multiblock64<4> stride 1");
    Add<Key, 1, fast_multiblock64<8>>(s, "fast_multiblock64<8>");
    Add<Key, 1, multiblock<uint64_t, 4>, 1>(s, "multiblock<u64 4> stride 1");
    Add<Key, 1, block<uint64_t[8], 4>>(s, "block<u64[8] 4>");
  }
  if (case_name == "0.1pct") {
    Add<Key, 1, fast_multiblock32<8>, 1>(s, "fast_multiblock32<8> stride 1");
    Add<Key, 1, fast_multiblock32<11>, 1>(s, "fast_multiblock32<11> stride 1");
  }
  if (case_name == "0.1pct" || case_name == "0.01pct") {
    Add<Key, 1, fast_multiblock64<8>>(s, "fast_multiblock64<8>");
    Add<Key, 1, fast_multiblock64<8>, 32>(s, "fast_multiblock64<8> stride 32");
    Add<Key, 1, multiblock<uint64_t, 8>>(s, "multiblock<u64 8>");
  }
}

}  // namespace

void BloomlabAddPeers(std::string_view case_name, bool string_keys, Specs& s) {
  if (string_keys) return AddForms<std::string_view>(case_name, s);
  AddForms<uint64_t>(case_name, s);
  if (case_name == "0.01pct") {
    Add<uint64_t, 1, fast_multiblock32<16>>(s, "fast_multiblock32<16>");
    Add<uint64_t, 2, fast_multiblock32<8>>(s, "2 x fast_multiblock32<8>");
  }
  if (case_name == "classic") {
    Add<uint64_t, 8, block<unsigned char, 1>>(s, "classic");
    Add<uint64_t, 8, block<uint32_t, 1>>(s, "classic u32");
    Add<uint64_t, 8, block<uint64_t, 1>>(s, "classic u64");
  }
}

}  // namespace bloomlab
