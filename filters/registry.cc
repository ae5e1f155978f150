// Compiles every layout's kernels for every target.

#include <algorithm>
#include <type_traits>
#include <vector>

#include "bloomlab/filters/kernels.h"
#include "bloomlab/filters/layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bloomlab/filters/registry.cc"
#include "bloomlab/hashing/simd.h"

#include "bloomlab/filters/blocked_kernels-inl.h"
#include "bloomlab/filters/layouts-inl.h"
#include "bloomlab/filters/one_key-inl.h"
#include "bloomlab/filters/scattered_kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {
namespace {

template <class Layout>
using KernelsOf =
    std::conditional_t<Layout::kTraits.block_bits == LayoutTraits::kWholeFilter,
                       ScatteredKernels<Layout>, BlockedKernels<Layout>>;

template <class Layout>
void InsertHash(const Draws& draws, uint64_t hash, uint64_t* words) {
  OneKey<Layout>::Insert(draws.ranges(), Remix<uint64_t>{hash}, words);
}

template <class Layout>
bool LookupHash(const Draws& draws, uint64_t hash, const uint64_t* words) {
  return OneKey<Layout>::Lookup(draws.ranges(), Remix<uint64_t>{hash}, words);
}

template <class... Layout>
const Kernels* KernelTable(TypeList<Layout...> /*layouts*/) {
  static constexpr Kernels kTable[] = {
      {KernelsOf<Layout>::Insert, KernelsOf<Layout>::Lookup,
       KernelsOf<Layout>::Visit, InsertHash<Layout>, LookupHash<Layout>}...};
  return kTable;
}

const Kernels* KernelsOnTarget() { return KernelTable(AllLayouts()); }

}  // namespace
}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bloomlab {

HWY_EXPORT(KernelsOnTarget);

namespace {

template <class... Type>
std::vector<const Layout*> Describe(TypeList<Type...> /*layouts*/) {
  static constexpr Layout kLayouts[] = {{Type::kTraits}...};
  std::vector<const Layout*> layouts;
  for (const Layout& layout : kLayouts) layouts.push_back(&layout);
  return layouts;
}

}  // namespace

const std::vector<const Layout*>& Layouts() {
  static const std::vector<const Layout*> layouts =
      Describe(HWY_NAMESPACE::AllLayouts());
  return layouts;
}

const Kernels& KernelsFor(const Layout& layout, const Target& target) {
  return BLOOMLAB_FOR_TARGET(KernelsOnTarget,
                             target)()[&layout - Layouts().front()];
}

}  // namespace bloomlab
#endif  // HWY_ONCE
