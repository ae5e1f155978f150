// Gives code that is compiled with a user's flags a namespace per instruction
// set. Highway's own is too coarse: -march=x86-64-v3 lacks AES, so it counts as
// SSE2, and the linker would give its AVX2 code to files built without -march.
//
// This declares bloomlab::flags_01101001_...::N_SSE2, which headers that open
// bloomlab::HWY_NAMESPACE afterwards extend. Each digit says whether the
// compiler may use one extension.

#pragma once

#include "bloomlab/hashing/internal/simd.h"

// 1 for a macro that is defined as 1, else 0.
#define BLOOMLAB_DIGIT(value) BLOOMLAB_SECOND(BLOOMLAB_COMMA_##value 1, 0)
#define BLOOMLAB_COMMA_1 ,
#define BLOOMLAB_SECOND(...) BLOOMLAB_PICK(__VA_ARGS__)
#define BLOOMLAB_PICK(first, second, ...) second

#define BLOOMLAB_PASTE(a, b, c, d, e, f, g, h, i) a##b##c##d##e##f##g##h##i
#define BLOOMLAB_JOIN(...) BLOOMLAB_PASTE(__VA_ARGS__)
#define BLOOMLAB_DIGITS(a, b, c, d, e, f, g, h)                             \
  BLOOMLAB_JOIN(_, BLOOMLAB_DIGIT(a), BLOOMLAB_DIGIT(b), BLOOMLAB_DIGIT(c), \
                BLOOMLAB_DIGIT(d), BLOOMLAB_DIGIT(e), BLOOMLAB_DIGIT(f),    \
                BLOOMLAB_DIGIT(g), BLOOMLAB_DIGIT(h))

// clang-format off
namespace bloomlab {
inline namespace BLOOMLAB_JOIN(flags,
    BLOOMLAB_DIGITS(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__,
                    __SSE4A__, __POPCNT__, __LZCNT__, __BMI__),
    BLOOMLAB_DIGITS(__BMI2__, __MOVBE__, __AES__, __GFNI__,
                    __AVX__, __AVX2__, __FMA__, __VAES__),
    BLOOMLAB_DIGITS(__AVXVNNI__, __AVXIFMA__, __AVX512F__, __AVX512VL__,
                    __AVX512BW__, __AVX512DQ__, __AVX512CD__, __AVX512VBMI__),
    BLOOMLAB_DIGITS(__AVX512VBMI2__, __AVX512IFMA__, __AVX512VNNI__, __AVX512BITALG__,
                    __AVX512VPOPCNTDQ__, __AVX512FP16__, __AVX10_2__, __APX_F__),
    BLOOMLAB_DIGITS(__ARM_FEATURE_AES, __ARM_FEATURE_CRC32, __ARM_FEATURE_ATOMICS, __ARM_FEATURE_DOTPROD,
                    __ARM_FEATURE_SHA3, __ARM_FEATURE_CSSC, __ARM_FEATURE_SVE, __ARM_FEATURE_SVE2),
    , , ) {
namespace HWY_NAMESPACE {}
}
}
// clang-format on

#undef BLOOMLAB_COMMA_1
#undef BLOOMLAB_DIGIT
#undef BLOOMLAB_DIGITS
#undef BLOOMLAB_JOIN
#undef BLOOMLAB_PASTE
#undef BLOOMLAB_PICK
#undef BLOOMLAB_SECOND
