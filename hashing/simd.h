// Highway, set up for bloomlab's targets; and what differs between its
// versions. A file that is compiled once for each target starts with:
//
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "bloomlab/folder/this_file.cc"
//   #include "bloomlab/hashing/simd.h"
//
// Like highway.h, this header is read again for every target.

#ifndef BLOOMLAB_HASHING_SIMD_H_
#define BLOOMLAB_HASHING_SIMD_H_

// Left out: targets that would add only compile time, and those with scalable
// vectors, which lack operators. Highway 1.0.3 has no names for the two given
// as bits: everything above AVX3_DL, and NEON_BF16.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS                                         \
  (((1LL << 7) - 1) | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | \
   HWY_SVE2_128 | (1LL << 26) | HWY_RVV)
#endif

// Highway 1.0.3 stops if the flags, such as -march=native, imply AVX3_DL and it
// was not asked for.
#if defined(__AVX512VBMI2__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif

// The instance of a function, exported by HWY_EXPORT, for a bloomlab::Target.
// HWY_DYNAMIC_DISPATCH would tie all filters of a process to one target.
#define BLOOMLAB_FOR_TARGET(function, target) \
  HWY_DISPATCH_TABLE(function)[(target).table_index]

#define BLOOMLAB_HWY_AT_LEAST(major, minor) \
  (HWY_MAJOR * 100 + HWY_MINOR >= (major) * 100 + (minor))

// What the target being compiled does quickly: rotate each lane by its own
// count, pick any bytes of two vectors, pick any 32-bit words of two, or do a
// round of AES. Highway 1.0.3 offers only the last.
#define BLOOMLAB_HAS_ROTATION \
  (BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3)
#define BLOOMLAB_HAS_BYTE_PERMUTE \
  (BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3_DL)
#define BLOOMLAB_HAS_WORD_PERMUTE \
  (BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX2)
#define BLOOMLAB_HAS_AES \
  (HWY_ARCH_X86 ? HWY_TARGET <= HWY_SSE4 : HWY_TARGET == HWY_NEON)

#endif  // BLOOMLAB_HASHING_SIMD_H_

#ifdef HWY_TARGET_INCLUDE
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#endif
#include "hwy/highway.h"  // IWYU pragma: export
