// How kernels read a Draws. Start(keys) takes a tile off the front of the keys
// and returns its size: all of them, if they are no more than kSize. The source
// then serves the tile in either of two orders:
//
//   key by key:      Hashes() or Pack() give every draw of each key;
//   round by round:  Round(j, ...) returns drawn<V>(i), draw j of the keys
//                    still alive, and Keep() drops the others in between.
//
// kKeysAhead says how far ahead of their hashing keys are worth prefetching.
// Lanes past the last key hold arbitrary draws, but within their range.

#if defined(BLOOMLAB_HASHING_INTERNAL_SOURCES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_SOURCES_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_SOURCES_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_SOURCES_INL_H_
#endif

#include <algorithm>
#include <array>
#include <string_view>

#include "bloomlab/hashing/internal/draws.h"
#include "bloomlab/hashing/internal/lanes-inl.h"
#include "bloomlab/hashing/internal/remix-inl.h"
#include "bloomlab/hashing/internal/string_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

// One value for each key of a tile, and room to store a vector at its end.
template <size_t kSize>
struct alignas(64) Column {
  uint64_t values[kSize + 8];

  template <Lanes V = V64>
  HWY_INLINE V At(size_t i) const {
    return LoadLanes<V>(values + i);
  }
  template <Vector V>
  HWY_INLINE void Put(size_t i, V v) {
    StoreLanes(v, values + i);
  }

  // Makes the last vector of `count` values whole; to be called before they are
  // written.
  HWY_INLINE void Pad(size_t count) {
    Put(count / kLanes * kLanes, Splat<V64>(0));
  }

  HWY_INLINE void Fill(const HashFunction& function, KeyBatch keys) {
    Pad(keys.size());
    function(keys, values);
  }

  // Writes the chosen lanes of `v` from position `to` on.
  HWY_INLINE void Keep(V64 v, M64 chosen, size_t to) {
    Put(to, hn::Compress(v, chosen));
  }
};

struct AlreadyHashed {
  explicit AlreadyHashed(uint64_t /*seed*/) {}
  template <Lanes V>
  HWY_INLINE V operator()(V hash) const {
    return hash;
  }
};

// `remix`. With a Fused family, for integer keys, the hash is computed inside
// the kernel's loop, where it fills the time spent waiting for the filter.
template <size_t kSize, class Fused = AlreadyHashed>
class RemixSource {
 public:
  static constexpr bool kHasHash = true;
  static constexpr bool kFused = !std::same_as<Fused, AlreadyHashed>;
  static constexpr size_t kKeysAhead = kSize;

  explicit RemixSource(const Draws& draws)
      : draws_(draws), fused_(draws.seed()) {}

  HWY_INLINE size_t Start(KeyBatch keys) {
    if (!kFused && !draws_.of_hashes()) {
      keys = keys.Slice(0, kSize);
      column_.Fill(draws_.hash(), keys);
      inputs_ = column_.values;
      return keys.size();
    }
    // Integers are read where they lie, unless they end within a vector.
    inputs_ = keys.integers().data();
    if (keys.size() % kLanes == 0) return keys.size();
    if (keys.size() > kSize)
      return keys.size() / kWidth<Bundle> * kWidth<Bundle>;
    column_.Pad(keys.size());
    std::copy_n(inputs_, keys.size(), column_.values);
    inputs_ = column_.values;
    return keys.size();
  }

  // A value rather than a reference, so that it stays in registers.
  struct Reader {
    const uint64_t* inputs;
    Fused fused;
    template <Vector V>
    HWY_INLINE Remix<V> At(size_t i) const {
      return {fused(LoadLanes<V>(inputs + i))};
    }
  };
  HWY_INLINE Reader Hashes() const { return {inputs_, fused_}; }

  HWY_INLINE auto Round(int j, size_t /*count*/,
                        const uint64_t* /*indices*/) const {
    return [hashes = Hashes(), factor = kStretch[j],
            range = draws_.ranges().positions]<Vector V>(size_t i) HWY_ATTR {
      return hashes.template At<V>(i).DrawBy(factor, range);
    };
  }

  // Copies the tile into the column, which Keep() changes in place.
  HWY_INLINE void Own(size_t count) {
    if (inputs_ != column_.values) std::copy_n(inputs_, count, column_.values);
    inputs_ = column_.values;
  }

  HWY_INLINE void Keep(size_t from, M64 alive, size_t to) {
    column_.Keep(column_.At(from), alive, to);
  }

 private:
  const Draws& draws_;
  Fused fused_;
  const uint64_t* inputs_ = nullptr;
  Column<kSize> column_;
};

// The same for strings, which it serves only key by key.
template <HashesStringVectors Fused, class String>
class StringSource {
 public:
  static constexpr bool kHasHash = true;
  static constexpr size_t kKeysAhead = 0;  // StringVectors sees to it.

  explicit StringSource(const Draws& draws) : fused_(draws.seed()) {}

  // The keys must be whole bundles.
  HWY_INLINE size_t Start(KeyBatch keys) {
    keys_ = {static_cast<const String*>(keys.data()), keys.size()};
    return keys.size();
  }

  struct Reader {
    StringVectors<Fused, String> hashes;
    template <Vector V>
    HWY_INLINE Remix<V> At(size_t i) const {
      return {hashes.template At<V>(i)};
    }
  };
  HWY_INLINE Reader Hashes() const { return {{fused_, keys_}}; }

 private:
  Fused fused_;
  std::span<const String> keys_;
};

// The draws of a V of keys, read from columns: `low` and `high` point at plane
// 0.
template <Lanes V, size_t kSize>
struct PackedDraws {
  using Value = V;
  static constexpr bool kHasHash = false;

  const Column<kSize>* low;
  const Column<kSize>* high;
  size_t i;

  HWY_INLINE V Plane(int g) const { return low[g].template At<V>(i); }
  HWY_INLINE const uint64_t& StoredPlane(int g) const {
    return low[g].values[i];
  }
  HWY_INLINE V HighPlane(int g) const { return high[g].template At<V>(i); }
  HWY_INLINE PackedDraws<uint64_t, kSize> Key(size_t lane) const {
    return {low, high, i + lane};
  }
};

// The same for a layout that derives its `remix` draws in its own way.
template <Lanes V>
struct StoredHashes {
  using Value = V;
  static constexpr bool kHasHash = true;

  const uint64_t* hashes;

  HWY_INLINE V Hash() const { return LoadLanes<V>(hashes); }
  template <class D32>
  HWY_INLINE hn::Vec<D32> LowHalfInEachLane(D32 d) const {
    return Remix<V>{Hash()}.LowHalfInEachLane(d);
  }
  HWY_INLINE StoredHashes<uint64_t> Key(size_t lane) const {
    return {hashes + lane};
  }
};

// Every other scheme, and the families that give draws.
template <size_t kSize>
class StepwiseSource {
 public:
  static constexpr bool kHasHash = false;
  static constexpr size_t kKeysAhead = kSize;

  explicit StepwiseSource(const Draws& draws)
      : draws_(draws), scheme_(draws.strategy().scheme) {}

  size_t Start(KeyBatch keys) {
    keys_ = keys.Slice(0, kSize);
    if (scheme_ != Scheme::kSeeded) {
      next_.Fill(draws_.position(0), keys_);
      step_.Fill(draws_.position(1), keys_);
    }
    return keys_.size();
  }

  // `indices` numbers the `count` keys alive, within the tile.
  HWY_INLINE auto Round(int j, size_t count, const uint64_t* indices) {
    if (scheme_ == Scheme::kSeeded) {
      round_.Fill(draws_.position(j), Alive(count, indices));
    } else {
      Advance(j, count);
    }
    return [values = round_.values]<Vector V>(size_t i)
               HWY_ATTR { return LoadLanes<V>(values + i); };
  }

  HWY_INLINE void Keep(size_t from, M64 alive, size_t to) {
    if (scheme_ == Scheme::kSeeded) return;
    next_.Keep(next_.At(from), alive, to);
    step_.Keep(step_.At(from), alive, to);
  }

  // Packs all draws of the tile into planes, from position `to` on, and returns
  // the blocks. The range is a power of two up to 512, or to 256 without
  // `high`.
  template <class Plane>
  HWY_NOINLINE const uint64_t* Pack(Plane* low, Plane* high, size_t to) {
    for (int g = 0; g * kDrawsPerPlane < draws_.ranges().k; ++g) {
      uint64_t* const high_bytes =
          high == nullptr ? nullptr : high[g].values + to;
      if (scheme_ == Scheme::kSeeded) {
        PackSeeded(g * kDrawsPerPlane, low[g].values + to, high_bytes);
      } else {
        PackProgression(g * kDrawsPerPlane, low[g].values + to, high_bytes);
      }
    }
    next_.Fill(draws_.block(), keys_);
    return next_.values;
  }

 private:
  HWY_NOINLINE void Advance(int j, size_t count) {
    // (i^3 - i) / 6 has second differences 1, 2, 3, ...
    const uint64_t range = draws_.ranges().positions;
    const V64 growth =
        Splat<V64>(scheme_ == Scheme::kEnhanced ? (j + 1) % range : 0);
    for (size_t i = 0; i < count; i += kLanes) {
      const V64 next = next_.At(i);
      const V64 step = step_.At(i);
      round_.Put(i, next);
      next_.Put(i, WrapOnce(next + step, range));
      step_.Put(i, WrapOnce(step + growth, range));
    }
  }

  // Stores a plane, given its even and its odd draws in 16 bits each.
  static HWY_INLINE void PutPlane(V64 even, V64 odd, size_t i, uint64_t* low,
                                  uint64_t* high) {
    const V64 bytes = Splat<V64>(0x00ff00ff00ff00ff);
    StoreLanes((even & bytes) | Shl(odd & bytes, 8), low + i);
    if (high != nullptr)
      StoreLanes((Shr<8>(even) & bytes) | hn::AndNot(bytes, odd), high + i);
  }

  void PackSeeded(int first, uint64_t* low, uint64_t* high) const {
    const int count = std::min(kDrawsPerPlane, draws_.ranges().k - first);
    Column<kSize> columns[kDrawsPerPlane];
    const Column<kSize>* draws[kDrawsPerPlane];
    for (int j = 0; j < kDrawsPerPlane; ++j) {
      if (j < count) columns[j].Fill(draws_.position(first + j), keys_);
      draws[j] = &columns[j < count ? j : 0];
    }
    for (size_t i = 0, size = keys_.size(); i < size; i += kLanes) {
      const auto from = [&](int j) HWY_ATTR {
        return draws[j]->At(i) | Shl(draws[j + 2]->At(i), 16) |
               Shl(draws[j + 4]->At(i), 32) | Shl(draws[j + 6]->At(i), 48);
      };
      PutPlane(from(0), from(1), i, low, high);
    }
  }

  // Four draws to a multiplication: none of a + i b + (i^3 - i) / 6 mod r
  // passes 16 bits.
  void PackProgression(int first, uint64_t* low, uint64_t* high) const {
    constexpr uint64_t kEach = 0x0001000100010001;
    const uint64_t last = draws_.ranges().positions - 1;
    uint64_t factors[2] = {};
    uint64_t cubics[2] = {};
    for (int j = 0; j < kDrawsPerPlane; ++j) {
      const uint64_t i = first + j;
      factors[j % 2] |= i << (j / 2 * 16);
      if (scheme_ == Scheme::kEnhanced)
        cubics[j % 2] |= ((i * i * i - i) / 6 & last) << (j / 2 * 16);
    }
    for (size_t i = 0, size = keys_.size(); i < size; i += kLanes) {
      const V64 a = next_.At(i) * Splat<V64>(kEach);
      const V64 b = step_.At(i);
      const auto from = [&](int j) HWY_ATTR {
        return (a + b * Splat<V64>(factors[j]) + Splat<V64>(cubics[j])) &
               Splat<V64>(last * kEach);
      };
      PutPlane(from(0), from(1), i, low, high);
    }
  }

  KeyBatch Alive(size_t count, const uint64_t* indices) {
    if (count == keys_.size()) return keys_;
    const auto pick = [count, indices](auto all, auto* picked) {
      for (size_t i = 0; i < count; ++i) picked[i] = all[indices[i]];
      return KeyBatch(std::span(picked, count));
    };
    return keys_.has_strings() ? pick(keys_.strings(), strings_.views)
                               : pick(keys_.integers(), next_.values);
  }

  const Draws& draws_;
  Scheme scheme_;
  KeyBatch keys_;
  Column<kSize> round_;
  Column<kSize> next_;
  Column<kSize> step_;
  // In a union, because clearing the views would cost more than a small batch.
  union Strings {
    Strings() {}
    std::string_view views[kSize];
  } strings_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_SOURCES_INL_H_
