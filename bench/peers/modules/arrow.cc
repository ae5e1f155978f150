// Arrow's filter for Parquet files, on integer keys.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "arrow/memory_pool.h"
#include "bloomlab/bench/peers/peers.h"
#include "bloomlab/filters/bloom/theory.h"
#include "bloomlab/filters/internal/bit_array.h"
#include "bloomlab/hashing/internal/status.h"
#include "parquet/bloom_filter.h"

namespace bloomlab {
namespace {

// Lends the filter a BitArray, so that it has the same pages as ours.
class Lender final : public arrow::ProxyMemoryPool {
 public:
  explicit Lender(BitArray bits)
      : ProxyMemoryPool(arrow::system_memory_pool()), bits(std::move(bits)) {}

  arrow::Status Allocate(int64_t, int64_t, uint8_t** out) override {
    *out = reinterpret_cast<uint8_t*>(bits.words().data());
    return arrow::Status::OK();
  }
  void Free(uint8_t*, int64_t, int64_t) override {}

  BitArray bits;
};

class ArrowFilter final : public AnyFilter {
 public:
  // Requires a power of two, up to 128 MiB.
  static absl::StatusOr<std::unique_ptr<AnyFilter>> Create(
      const FilterSpec& spec, const BuildOptions&) {
    BLOOMLAB_ASSIGN_OR_RETURN(BitArray bits, BitArray::Create(spec.num_bits));
    return std::make_unique<ArrowFilter>(spec, std::move(bits));
  }

  ArrowFilter(const FilterSpec& spec, BitArray bits)
      : AnyFilter(spec), lender_(std::move(bits)), filter_(&lender_) {
    filter_.Init(static_cast<uint32_t>(spec.num_bits / 8));
  }

  std::span<const std::byte> bytes() const override {
    return std::as_bytes(lender_.bits.words());
  }
  void Clear() override { std::ranges::fill(lender_.bits.words(), 0); }

  absl::Status Insert(KeyBatch keys, Api api) override {
    if (api == Api::kBatch) {
      InTiles(keys, [&](const uint64_t* hashes, int count) {
        filter_.InsertHashes(hashes, count);
      });
    } else {
      for (uint64_t key : keys.integers()) filter_.InsertHash(Hash(key));
    }
    return absl::OkStatus();
  }

  // Arrow hashes in bulk, but looks up one hash at a time.
  void MayContain(KeyBatch keys, std::span<bool> answers,
                  Api api) const override {
    bool* found = answers.data();
    if (api == Api::kBatch) {
      InTiles(keys, [&](const uint64_t* hashes, int count) {
        for (int i = 0; i < count; ++i) *found++ = filter_.FindHash(hashes[i]);
      });
    } else {
      for (uint64_t key : keys.integers()) {
        *found++ = filter_.FindHash(Hash(key));
      }
    }
  }

 private:
  uint64_t Hash(uint64_t key) const {
    return filter_.Hash(static_cast<int64_t>(key));
  }

  template <class Use>
  void InTiles(KeyBatch keys, Use use) const {
    std::array<uint64_t, 256> hashes;
    for (size_t i = 0; i < keys.size(); i += hashes.size()) {
      const auto tile = keys.Slice(i, hashes.size()).integers();
      const auto count = static_cast<int>(tile.size());
      filter_.Hashes(reinterpret_cast<const int64_t*>(tile.data()), count,
                     hashes.data());
      use(hashes.data(), count);
    }
  }

  Lender lender_;
  parquet::BlockSplitBloomFilter filter_;
};

double Fpr(const FilterSpec& spec, uint64_t num_keys) {
  return ExactFpr({.blocks = spec.num_bits / 256,
                   .groups = 8,
                   .lanes = 1,
                   .lane_bits = 32,
                   .k = 8},
                  num_keys);
}

}  // namespace

void BloomlabAddPeers(std::string_view case_name, bool string_keys,
                      std::vector<FilterSpec>& specs) {
  static const AdapterType type(
      "split256", {"arrow", "package", 256, Fpr, ArrowFilter::Create});
  static const Hash hash = {.name = "xxh64"};
  if (case_name != "parquet" || string_keys) return;
  specs.push_back({&type, 0, 8, {&hash}});
}

}  // namespace bloomlab
