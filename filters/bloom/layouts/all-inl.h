// The registry of layouts. To add one, write a file in layouts/, include it
// here and name its class in the list.

#if defined(BLOOMLAB_FILTERS_BLOOM_LAYOUTS_ALL_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_ALL_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_LAYOUTS_ALL_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_LAYOUTS_ALL_INL_H_
#endif

#include "bloomlab/filters/bloom/layouts/block512-inl.h"
#include "bloomlab/filters/bloom/layouts/block64-inl.h"
#include "bloomlab/filters/bloom/layouts/classic-inl.h"
#include "bloomlab/filters/bloom/layouts/partitioned-inl.h"
#include "bloomlab/filters/bloom/layouts/sector512-inl.h"
#include "bloomlab/filters/bloom/layouts/split256-inl.h"
#include "bloomlab/filters/bloom/layouts/split512-inl.h"
#include "bloomlab/hashing/internal/family.h"

namespace bloomlab::HWY_NAMESPACE {

using AllLayouts = TypeList<Classic, Partitioned, Block512, Block64, Split256,
                            Split512, Sector512>;

}  // namespace bloomlab::HWY_NAMESPACE

#endif  // BLOOMLAB_FILTERS_BLOOM_LAYOUTS_ALL_INL_H_
