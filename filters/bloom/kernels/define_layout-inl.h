// Compiles a layout's kernels for every target, and makes it a FilterType. Each
// layout has a .cc file of its own that ends in BLOOMLAB_DEFINE_LAYOUT(Class).

#if defined(BLOOMLAB_FILTERS_BLOOM_KERNELS_DEFINE_LAYOUT_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_FILTERS_BLOOM_KERNELS_DEFINE_LAYOUT_INL_H_
#undef BLOOMLAB_FILTERS_BLOOM_KERNELS_DEFINE_LAYOUT_INL_H_
#else
#define BLOOMLAB_FILTERS_BLOOM_KERNELS_DEFINE_LAYOUT_INL_H_
#endif

#include <type_traits>

#include "bloomlab/filters/bloom/kernels/blocked_kernels-inl.h"
#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/bloom/kernels/key_kernels-inl.h"
#include "bloomlab/filters/bloom/kernels/scattered_kernels-inl.h"
#include "bloomlab/filters/layout.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Class>
const Kernels* KernelsOf(const DrawRanges& ranges) {
  using Batches =
      std::conditional_t<Class::kTraits.blocked(), BlockedKernels<Class>,
                         ScatteredKernels<Class>>;
  const auto with = []<class Keys>() {
    static constexpr Kernels kKernels = {
        Batches::Insert,        Batches::Lookup,  Batches::Visit,
        Keys::InsertHash,       Keys::LookupHash, Keys::InsertHashesIfNew,
        Keys::LookupHashInEach, Keys::Fuse};
    return &kKernels;
  };
  if constexpr (Class::kTraits.blocked()) {
    if (IsCommon(ranges))
      return with.template operator()<KeyKernels<Class, true>>();
  }
  return with.template operator()<KeyKernels<Class, false>>();
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// The layout's file is read once per target, and HWY_ONCE marks the last time.
#undef BLOOMLAB_EXPORT_LAYOUT
#if HWY_ONCE
#define BLOOMLAB_EXPORT_LAYOUT(Class)                                 \
  HWY_EXPORT(Class##Kernels);                                         \
  const FilterType* Class##Type() {                                   \
    static const Layout* const layout = new Layout(                   \
        HWY_NAMESPACE::Class::kTraits,                                \
        [](const Target& target, const DrawRanges& ranges) {          \
          return BLOOMLAB_FOR_TARGET(Class##Kernels, target)(ranges); \
        });                                                           \
    return layout;                                                    \
  }
#else
#define BLOOMLAB_EXPORT_LAYOUT(Class)
#endif

#define BLOOMLAB_DEFINE_LAYOUT(Class)                       \
  namespace bloomlab {                                      \
  namespace HWY_NAMESPACE {                                 \
  const Kernels* Class##Kernels(const DrawRanges& ranges) { \
    return KernelsOf<Class>(ranges);                        \
  }                                                         \
  }                                                         \
  BLOOMLAB_EXPORT_LAYOUT(Class)                             \
  }

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_DEFINE_LAYOUT_INL_H_
