// Strings for the families that hash a vector of them at a time.

#if defined(BLOOMLAB_HASHING_INTERNAL_STRING_VECTORS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_INTERNAL_STRING_VECTORS_INL_H_
#undef BLOOMLAB_HASHING_INTERNAL_STRING_VECTORS_INL_H_
#else
#define BLOOMLAB_HASHING_INTERNAL_STRING_VECTORS_INL_H_
#endif

#include <algorithm>
#include <span>
#include <string_view>

#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Family>
concept HashesStringVectors =
    requires(Family hash, const std::string_view* keys) {
      hash.OfStrings(keys, uintptr_t{0});
    };

// How far past a string's bytes those of the `count`-th after it probably lie:
// strings tend to be stored in the order of their batch. 0 if these are not.
template <class String>
HWY_INLINE uintptr_t Stride(std::span<const String> keys, size_t count) {
  if (keys.size() < count) return 0;
  const uintptr_t extent = reinterpret_cast<uintptr_t>(keys[count - 1].data()) -
                           reinterpret_cast<uintptr_t>(keys[0].data());
  return extent <= 256 * count ? extent : 0;
}

HWY_INLINE void PrefetchString(std::string_view key) {
  PrefetchPast(key.data(), 0);
  PrefetchPast(key.data(), key.size());
}

template <HashesStringVectors Family, class String>
class StringVectors {
 public:
  HWY_INLINE StringVectors(const Family& hash, std::span<const String> keys)
      : hash_(hash),
        keys_(keys.data()),
        count_(keys.size()),
        stride_(Stride(keys, kAhead)) {}

  // The hashes of keys i, i + 1, ...
  template <Vector V>
  HWY_INLINE V At(size_t i) const {
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < kWidth<V>; lane += 64 / sizeof(String))
      PrefetchPast(keys_ + i + lane, kAhead * sizeof(*keys_));
    // Scattered strings are found through their own pointers.
    if (stride_ == 0 && i + kAhead / 4 + kWidth<V> <= count_) {
      for (size_t lane = 0; lane < kWidth<V>; ++lane)
        PrefetchString(keys_[i + kAhead / 4 + lane]);
    }
    return BLOOMLAB_BY_PART(V,
                            hash_.OfStrings(keys_ + i + p * kLanes, stride_));
  }

 private:
  static constexpr size_t kAhead = 128;

  Family hash_;
  const String* keys_;
  size_t count_;
  uintptr_t stride_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_INTERNAL_STRING_VECTORS_INL_H_
