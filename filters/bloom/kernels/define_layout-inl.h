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
#include "bloomlab/filters/bloom/kernels/one_key-inl.h"
#include "bloomlab/filters/bloom/kernels/scattered_kernels-inl.h"
#include "bloomlab/filters/layout.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

template <class Class>
void InsertHash(const Draws& draws, uint64_t hash, uint64_t* words) {
  OneKey<Class>::Insert(draws.ranges(), Remix<uint64_t>{hash}, words);
}

template <class Class>
bool LookupHash(const Draws& draws, uint64_t hash, const uint64_t* words) {
  return OneKey<Class>::Lookup(draws.ranges(), Remix<uint64_t>{hash}, words);
}

template <class Class>
const Kernels* KernelsOf() {
  using Batches =
      std::conditional_t<Class::kTraits.blocked(), BlockedKernels<Class>,
                         ScatteredKernels<Class>>;
  static constexpr Kernels kKernels = {Batches::Insert, Batches::Lookup,
                                       Batches::Visit, InsertHash<Class>,
                                       LookupHash<Class>};
  return &kKernels;
}

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

// The layout's file is read once per target, and HWY_ONCE marks the last time.
#undef BLOOMLAB_EXPORT_LAYOUT
#if HWY_ONCE
#define BLOOMLAB_EXPORT_LAYOUT(Class)                                        \
  HWY_EXPORT(Class##Kernels);                                                \
  const FilterType* Class##Type() {                                          \
    static const Layout* const layout =                                      \
        new Layout(HWY_NAMESPACE::Class::kTraits, [](const Target& target) { \
          return BLOOMLAB_FOR_TARGET(Class##Kernels, target)();              \
        });                                                                  \
    return layout;                                                           \
  }
#else
#define BLOOMLAB_EXPORT_LAYOUT(Class)
#endif

#define BLOOMLAB_DEFINE_LAYOUT(Class)                            \
  namespace bloomlab {                                           \
  namespace HWY_NAMESPACE {                                      \
  const Kernels* Class##Kernels() { return KernelsOf<Class>(); } \
  }                                                              \
  BLOOMLAB_EXPORT_LAYOUT(Class)                                  \
  }

#endif  // BLOOMLAB_FILTERS_BLOOM_KERNELS_DEFINE_LAYOUT_INL_H_
