// A filter for one key at a time. Its layout, K and hash are fixed at compile
// time, and its hot path is all in headers, built with your flags: compile with
// -march=native, or at least -march=haswell -maes, to get its speed.
//
//   using Seen = bloomlab::TypedFilter<bloomlab::typed::Split512, 8>;
//   absl::StatusOr<Seen> seen = Seen::Create({.num_keys = 1000, .fpr = 0.01});
//   seen->Insert(42);
//   if (seen->MayContain("pear")) ...
//
// A third argument chooses the hash; typed::Aes is the fastest sound one.
// It writes the bytes of a bloomlab::Filter with the `remix` scheme, and is one
// underneath: use dynamic() for batches and to save it.

#ifndef BLOOMLAB_FILTERS_TYPED_FILTER_H_
#define BLOOMLAB_FILTERS_TYPED_FILTER_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/layouts-inl.h"
#include "bloomlab/filters/one_key-inl.h"
#include "bloomlab/hashing/families-inl.h"

#include "bloomlab/hashing/status.h"

// On Arm, Highway can build this with extensions that the caller's flags lack,
// and forcing it into the caller would then be an error.
#if HWY_ARCH_ARM
#define BLOOMLAB_TYPED_INLINE inline
#else
#define BLOOMLAB_TYPED_INLINE HWY_INLINE
#endif

HWY_BEFORE_NAMESPACE();
namespace bloomlab {
namespace HWY_NAMESPACE {

// Layout and Family are classes of filters/layouts/ and hashing/families/.
template <class Layout, int kK, class Family = Xxh3>
class TypedFilter {
  static constexpr LayoutTraits kTraits = Layout::kTraits;
  static constexpr bool kBlocked =
      kTraits.block_bits != LayoutTraits::kWholeFilter;
  static_assert(kK >= 1 && kK <= kTraits.max_k &&
                    (!kBlocked || kK % kTraits.groups == 0),
                "this layout cannot have that K");
  static_assert(std::constructible_from<Family, uint64_t> &&
                    Family::kTraits.bits == 64,
                "a typed filter needs a 64-bit hash that works under remix");

 public:
  // Takes the sizing and the seed from `options`.
  static absl::StatusOr<TypedFilter> Create(FilterOptions options) {
    options.layout = kTraits.name;
    options.k = kK;
    options.hash = Family::kTraits.name;
    BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, Filter::Create(options));
    return From(std::move(filter));
  }

  // Takes over a filter, such as a loaded one, if it is of this type.
  static absl::StatusOr<TypedFilter> From(Filter&& filter) {
    const Strategy& strategy = filter.strategy();
    if (std::string_view(filter.layout().name) != kTraits.name ||
        filter.k() != kK || strategy.hash->name != Family::kTraits.name ||
        strategy.scheme != Scheme::kRemix || strategy.hash_bits != 64) {
      return BadInput(
          "the type needs %s, K = %d, %s (64 bits), remix; the filter is %s",
          kTraits.name, kK, Family::kTraits.name, filter.Describe());
    }
    return TypedFilter(std::move(filter));
  }

  BLOOMLAB_TYPED_INLINE void Insert(uint64_t key) {
    OneKey<Layout>::Insert(ranges(), DrawsOf(hash_, key), words_);
  }
  BLOOMLAB_TYPED_INLINE void Insert(std::string_view key) {
    InsertHash(hash_(key));
  }
  BLOOMLAB_TYPED_INLINE bool MayContain(uint64_t key) const {
    return OneKey<Layout>::Lookup(ranges(), DrawsOf(hash_, key), words_);
  }
  BLOOMLAB_TYPED_INLINE bool MayContain(std::string_view key) const {
    return MayContainHash(hash_(key));
  }

  BLOOMLAB_TYPED_INLINE void InsertHash(uint64_t hash) {
    OneKey<Layout>::Insert(ranges(), Remix<uint64_t>{hash}, words_);
  }
  BLOOMLAB_TYPED_INLINE bool MayContainHash(uint64_t hash) const {
    return OneKey<Layout>::Lookup(ranges(), Remix<uint64_t>{hash}, words_);
  }

  const Filter& dynamic() const { return *filter_; }
  // Do not assign another filter to it.
  Filter& dynamic() { return *filter_; }

 private:
  explicit TypedFilter(Filter filter)
      : filter_(std::make_unique<Filter>(std::move(filter))),
        words_(filter_->mutable_words().data()),
        range_(kBlocked ? filter_->geometry().blocks
                        : filter_->geometry().group_bits()),
        hash_(filter_->seed()) {}

  // A layout reads either its blocks or its positions.
  HWY_INLINE DrawRanges ranges() const { return {range_, range_, kK}; }

  // Elsewhere, so that no pointer to this object gets out: the compiler can
  // then keep the rest in registers across a loop of inserts.
  std::unique_ptr<Filter> filter_;
  uint64_t* words_;
  uint64_t range_;
  Family hash_;
};

}  // namespace HWY_NAMESPACE

// These types differ by instruction set, so that files compiled with different
// flags can be linked together.
namespace typed = HWY_NAMESPACE;
using typed::TypedFilter;

}  // namespace bloomlab
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_FILTERS_TYPED_FILTER_H_
