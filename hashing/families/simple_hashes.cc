#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/hashing/families/simple_hashes.cc"
#include "bloomlab/hashing/internal/simd.h"

#include "bloomlab/hashing/internal/define_hashes-inl.h"

BLOOMLAB_DEFINE_HASHES(SimpleHashes)
