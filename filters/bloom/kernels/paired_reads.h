// The cache serves only two reads per cycle, which limits the fastest kernels.
// So they stage 32-bit values where those suffice, and read two at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "hwy/base.h"

namespace bloomlab {

// kCount values, for a loop that is unrolled. kUpFront reads them all at once,
// because a read that follows a write to the filter may have to wait for it.
template <class Value, size_t kCount, bool kUpFront = false>
class PairedReads {
 public:
  HWY_INLINE explicit PairedReads(const Value* values) : values_(values) {
    if constexpr (kInPairs && kUpFront) {
      HWY_UNROLL(8)
      for (size_t i = 0; i < kCount / 2; ++i) pairs_[i] = Pair(i);
    }
  }

  HWY_INLINE uint64_t operator[](size_t i) const {
    if constexpr (!kInPairs) return values_[i];
    const uint64_t pair = kUpFront ? pairs_[i / 2] : Pair(i / 2);
    return i % 2 == 0 ? static_cast<uint32_t>(pair) : pair >> 32;
  }

  HWY_INLINE const Value* data() const { return values_; }

 private:
  static constexpr bool kInPairs = sizeof(Value) == 4 && kCount % 2 == 0;

  HWY_INLINE uint64_t Pair(size_t i) const {
    uint64_t pair;
    std::memcpy(&pair, values_ + 2 * i, sizeof(pair));
    asm("" : "+r"(pair));  // Or the compiler would read each half.
    return pair;
  }

  const Value* values_;
  uint64_t pairs_[(kCount + 1) / 2] = {};
};

}  // namespace bloomlab
