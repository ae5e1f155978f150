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
class BoostContender final : public Contender {
 public:
  using Key = typename Filter::value_type;

  static absl::StatusOr<std::unique_ptr<Contender>> Create(const char* layout,
                                                           uint64_t num_bits) {
    // Boost rounds up to its stride, and pads by less than three lines.
    BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(num_bits + 1536));
    Filter filter(num_bits - num_bits % (8 * Filter::stride),
                  Lender<unsigned char>{
                      reinterpret_cast<unsigned char*>(bits.words().data())});
    return std::make_unique<BoostContender>(layout, std::move(bits),
                                            std::move(filter));
  }

  BoostContender(const char* layout, BitArray bits, Filter filter)
      : Contender({.library = "boost",
                   .layout = layout,
                   .hash = std::is_same_v<typename Filter::hasher, Xxh3>
                               ? "xxh3"
                               : "boost",
                   .scheme = "own",
                   .target = BLOOMLAB_PEER_TARGET,
                   .num_bits = filter.capacity(),
                   .k = Filter::k * Filter::subfilter::k}),
        bits_(std::move(bits)),
        filter_(std::move(filter)) {}

  double ModelFpr(uint64_t num_keys) const override {
    return Filter::fpr_for(num_keys, filter_.capacity());
  }

  void Clear() override { filter_.clear(); }

  // As a local, the filter's fields can stay in registers across its stores.
  [[gnu::flatten]] void Insert(KeyBatch batch, Api api) override {
    const std::span<const Key> keys = KeysOf(batch);
    Filter filter = std::move(filter_);
    if (api == Api::kBatch) {
      filter.insert(keys.begin(), keys.end());
    } else {
      for (const Key& key : keys) filter.insert(key);
    }
    filter_ = std::move(filter);
  }

  [[gnu::flatten]] void Lookup(KeyBatch batch, Api api,
                               bool* found) const override {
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

template <class Key>
class Forms {
 public:
  explicit Forms(std::vector<Entrant>& entrants) : entrants_(entrants) {}

  void AddOnePercent() {
    Add<1, fast_multiblock32<5>>("fast_multiblock32<5>");
    Add<1, fast_multiblock32<8>>("fast_multiblock32<8>");
    Add<1, fast_multiblock32<8>, 1>("fast_multiblock32<8> stride 1");
    Add<1, fast_multiblock64<4>>("fast_multiblock64<4>");
    Add<1, fast_multiblock64<4>, 1>("fast_multiblock64<4> stride 1");
    Add<1, fast_multiblock64<8>>("fast_multiblock64<8>");
    Add<1, multiblock<uint64_t, 4>, 1>("multiblock<u64 4> stride 1");
    Add<1, block<uint64_t[8], 4>>("block<u64[8] 4>");
  }

  void AddTenthPercent() {
    Add<1, fast_multiblock32<8>, 1>("fast_multiblock32<8> stride 1");
    Add<1, fast_multiblock32<11>, 1>("fast_multiblock32<11> stride 1");
    AddLineForms();
  }

  void AddHundredthPercent() {
    Add<1, fast_multiblock32<16>>("fast_multiblock32<16>");
    Add<2, fast_multiblock32<8>>("2 x fast_multiblock32<8>");
    AddLineForms();
  }

  void AddClassic() {
    Add<8, block<unsigned char, 1>>("classic");
    Add<8, block<uint32_t, 1>>("classic u32");
    Add<8, block<uint64_t, 1>>("classic u64");
  }

 private:
  void AddLineForms() {
    Add<1, fast_multiblock64<8>>("fast_multiblock64<8>");
    Add<1, fast_multiblock64<8>, 32>("fast_multiblock64<8> stride 32");
    Add<1, multiblock<uint64_t, 8>>("multiblock<u64 8>");
  }

  template <size_t kBlocks, class Subfilter, size_t kStride = 0>
  void Add(const char* layout) {
    AddFilter<boost::bloom::filter<Key, kBlocks, Subfilter, kStride,
                                   boost::hash<Key>, Lender<unsigned char>>>(
        layout);
    AddFilter<boost::bloom::filter<Key, kBlocks, Subfilter, kStride, Xxh3,
                                   Lender<unsigned char>>>(layout);
  }

  template <class Filter>
  void AddFilter(const char* layout) {
    entrants_.push_back(
        {std::bind_front(BoostContender<Filter>::Create, layout),
         {Api::kBatch, Api::kSingle}});
  }

  std::vector<Entrant>& entrants_;
};

}  // namespace

void BloomlabAddEntrants(std::string_view case_name, bool string_keys,
                         std::vector<Entrant>& entrants) {
  if (string_keys) {
    Forms<std::string_view> forms(entrants);
    if (case_name == "1pct") forms.AddOnePercent();
    if (case_name == "0.1pct") forms.AddTenthPercent();
    return;
  }
  Forms<uint64_t> forms(entrants);
  if (case_name == "1pct") forms.AddOnePercent();
  if (case_name == "0.1pct") forms.AddTenthPercent();
  if (case_name == "0.01pct") forms.AddHundredthPercent();
  if (case_name == "classic") forms.AddClassic();
}

}  // namespace bloomlab
