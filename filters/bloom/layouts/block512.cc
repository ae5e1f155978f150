#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/filters/bloom/layouts/block512.cc"
#include "bloomlab/hashing/internal/simd.h"

#include "bloomlab/filters/bloom/kernels/define_layout-inl.h"
#include "bloomlab/filters/bloom/layouts/block512-inl.h"

BLOOMLAB_DEFINE_LAYOUT(Block512)
