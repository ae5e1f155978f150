// Highway, and what differs between its versions. cmake/Components.cmake
// chooses the targets. A file that is compiled once for each target starts
// with:
//
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "bloomlab/folder/this_file.cc"
//   #include "bloomlab/hashing/internal/simd.h"
//
// Like highway.h, this header is read again for every target.

#ifndef BLOOMLAB_HASHING_INTERNAL_SIMD_H_
#define BLOOMLAB_HASHING_INTERNAL_SIMD_H_

// The instance of a function, exported by HWY_EXPORT, for a bloomlab::Target.
// HWY_DYNAMIC_DISPATCH would tie all filters of a process to one target.
#define BLOOMLAB_FOR_TARGET(function, target) \
  HWY_DISPATCH_TABLE(function)[(target).table_index]

#define BLOOMLAB_HWY_AT_LEAST(major, minor) \
  (HWY_MAJOR * 100 + HWY_MINOR >= (major) * 100 + (minor))

// What the target being compiled does quickly: rotate each lane by its own
// count, load only some bytes, pick any bytes of two vectors, pick any 32-bit
// words of two, or do a round of AES. Highway 1.0.3 offers only the last.
#define BLOOMLAB_HAS_ROTATION \
  (BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3)
#define BLOOMLAB_HAS_MASKED_LOAD BLOOMLAB_HAS_ROTATION
#define BLOOMLAB_HAS_BYTE_PERMUTE \
  (BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX3_DL)
#define BLOOMLAB_HAS_WORD_PERMUTE \
  (BLOOMLAB_HWY_AT_LEAST(1, 2) && HWY_TARGET <= HWY_AVX2)
#define BLOOMLAB_HAS_AES \
  (HWY_ARCH_X86 ? HWY_TARGET <= HWY_SSE4 : HWY_TARGET == HWY_NEON)

#endif  // BLOOMLAB_HASHING_INTERNAL_SIMD_H_

// Highway 1.0.3 stops if the flags, such as -march=native, imply AVX3_DL and it
// was not asked for.
#pragma push_macro("HWY_WANT_AVX3_DL")
#if defined(__AVX512VBMI2__) && !defined(HWY_WANT_AVX3_DL)
#define HWY_WANT_AVX3_DL
#endif
#ifdef HWY_TARGET_INCLUDE
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#endif
#include "hwy/highway.h"  // IWYU pragma: export
#pragma pop_macro("HWY_WANT_AVX3_DL")
