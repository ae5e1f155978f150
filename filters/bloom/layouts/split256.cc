#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/filters/bloom/layouts/split256.cc"
#include "bloomlab/hashing/internal/simd.h"

#include "bloomlab/filters/bloom/kernels/define_layout-inl.h"
#include "bloomlab/filters/bloom/layouts/split256-inl.h"

BLOOMLAB_DEFINE_LAYOUT(Split256)
