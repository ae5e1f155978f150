#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/filters/bloom/layouts/split512.cc"
#include "bloomlab/hashing/internal/simd.h"

#include "bloomlab/filters/bloom/kernels/define_layout-inl.h"
#include "bloomlab/filters/bloom/layouts/split512-inl.h"

BLOOMLAB_DEFINE_LAYOUT(Split512)
