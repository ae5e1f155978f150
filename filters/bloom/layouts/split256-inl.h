// Parquet's layout: a block of eight 32-bit words, with one bit in each.
//
//   | ..1. | 1... | ...1 | .1.. | ..1. | ...1 | 1... | .1.. |
//
// Draws: the block, then 8 from 32. Under `remix` they are Parquet's own, so
// that xxh64 with seed 0 gives its bytes.
// F = the mean of E(32, i, 1)^8 over a block's load i.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT256_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT256_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT256_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT256_INL_H_
#endif

#include "bloomlab/filters/bloom/kernels/split_layout-inl.h"
#include "bloomlab/filters/layout.h"
#include "bloomlab/hashing/families/xxh64-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

struct Split256 : SplitLayout<Split256, uint32_t> {
  static constexpr LayoutTraits kTraits = {
      .name = "split256",
      .summary =
          "one bit in each 32-bit word of a 256-bit block, as in Parquet",
      .block_bits = 256,
      .groups = 8,
      .max_k = 8,
      .parquet_salts = true};
  using FusedHashes = TypeList<Aes, Xxh3, Xxh64>;

  template <class Draws>
  static HWY_INLINE hn::Vec<D> Bits(const Draws& draws, int plane,
                                    size_t first_word) {
    if constexpr (Draws::kHasHash) {
      return hn::ShiftRight<27>(draws.LowHalfInEachLane(D()) *
                                hn::Load(D(), kSalts + first_word));
    } else {
      return WidenBytes(D(), draws.StoredPlane(plane), first_word);
    }
  }

#if BLOOMLAB_HAS_BYTE_PERMUTE
  template <class Offsets, class Draws, class V = typename Draws::Value>
  static HWY_INLINE void Lookup(const uint64_t* words, const Offsets& offsets,
                                const Draws& draws, int /*k*/, bool* found) {
    const V bits = Plane(draws);
    // The block is either half of its line: 32 bytes on for 4 words.
    const V half = (offsets.All() & Splat<V>(4)) * Splat<V>(0x0808080808080808);
    const V bytes = (Shr<3>(bits) & Splat<V>(0x0303030303030303)) |
                    Splat<V>(0x1c1814100c080400) | half;
    StoreFound(MissingInLines<~uint64_t{7}>(words, offsets, bytes, bits),
               found);
  }

  // The eight draws of each key, in the low 5 bits of a byte each.
  template <class Draws, class V = typename Draws::Value>
  static HWY_INLINE V Plane(const Draws& draws) {
    if constexpr (Draws::kHasHash) {
      const hn::RepartitionToNarrow<D64> d32;
      const V twice = BLOOMLAB_BY_PART(
          V, BitCast(D64(), hn::DupEven(BitCast(d32, Part(draws.Hash(), p)))));
      // Draws j and j + 4, in the top bits of bytes 3 and 7.
      const auto pair = [&](int j) HWY_ATTR {
        const auto salts =
            BitCast(d32, Splat<V64>(uint64_t{kSalts[j + 4]} << 32 | kSalts[j]));
        return BLOOMLAB_BY_PART(
            V, BitCast(D64(), BitCast(d32, Part(twice, p)) * salts));
      };
      const auto byte = [](int j) HWY_ATTR {
        return Splat<V>(uint64_t{0x1f0000001f} << 8 * j);
      };
      return (Shr<27>(pair(0)) & byte(0)) | (Shr<19>(pair(1)) & byte(1)) |
             (Shr<11>(pair(2)) & byte(2)) | (Shr<3>(pair(3)) & byte(3));
    } else {
      return draws.Plane(0);
    }
  }
#endif

 private:
  // From the Parquet specification.
  alignas(32) static constexpr uint32_t kSalts[kWords] = {
      0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
      0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_SPLIT256_INL_H_
