// A filter for one key at a time. Its layout, K and hash are fixed at compile
// time, and its hot path is all in headers, built with your flags: compile with
// -march=native, or at least -march=haswell -maes, to get its speed.
//
//   using Seen = bloomlab::TypedFilter<bloomlab::typed::Split512, 8>;
//   absl::StatusOr<Seen> seen = Seen::Create({.num_keys = 1000, .fpr = 0.01});
//   seen->Insert(42);
//   if (seen->MayContain("pear")) ...
//
// A third argument fixes the hash. It writes the bytes of a bloomlab::Filter
// with the `remix` scheme, and is one underneath: use dynamic() for batches and
// to save it.

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "bloomlab/filters/filter.h"

// The kernels need vectors of a fixed size. Highway reads this macro wherever
// it is used, so with SVE flags it has to stay defined.
#if defined(__ARM_FEATURE_SVE) && !defined(HWY_DISABLED_TARGETS)
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

#include "bloomlab/hashing/internal/flags_namespace.h"
// The kernels must follow the header above.
#include "bloomlab/filters/bloom/kernels/one_key-inl.h"
#include "bloomlab/filters/bloom/layouts/all-inl.h"
#include "bloomlab/hashing/families/all-inl.h"

// On Arm, Highway can build this with extensions that the caller's flags lack,
// and forcing it into the caller would then be an error.
#if HWY_ARCH_ARM
#define BLOOMLAB_TYPED_INLINE inline
#else
#define BLOOMLAB_TYPED_INLINE HWY_INLINE
#endif

namespace bloomlab {
// Says how the filter differs from this type, if it does. A null hash
// stands for any.
absl::Status CheckTyped(const Filter& filter, const char* layout, int k,
                        const char* hash);
}  // namespace bloomlab

HWY_BEFORE_NAMESPACE();
namespace bloomlab {
namespace HWY_NAMESPACE {

// Whichever hash the options or the filter name. `aes` is inlined where your
// flags have its instructions, and any other takes Filter's one-key call.
struct AnyHash : Aes {
  using Aes::Aes;
};

// Layout and Family are classes of filters/bloom/layouts/ and
// hashing/families/.
template <class Layout, int kK, class Family = AnyHash>
class TypedFilter {
  static constexpr LayoutTraits kTraits = Layout::kTraits;
  static constexpr bool kAnyHash = std::same_as<Family, AnyHash>;
  static constexpr bool kBlocked = kTraits.blocked();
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
    if (!kAnyHash) options.hash = Family::kTraits.name;
    absl::StatusOr<Filter> filter = Filter::Create(options);
    if (!filter.ok()) return filter.status();
    return From(*std::move(filter));
  }

  // Takes over a filter, such as a loaded one, if it is of this type.
  static absl::StatusOr<TypedFilter> From(Filter&& filter) {
    absl::Status status = CheckTyped(filter, kTraits.name, kK,
                                     kAnyHash ? nullptr : Family::kTraits.name);
    if (!status.ok()) return status;
    return TypedFilter(std::move(filter));
  }

  BLOOMLAB_TYPED_INLINE void Insert(uint64_t key) { InsertKey(key); }
  BLOOMLAB_TYPED_INLINE void Insert(std::string_view key) { InsertKey(key); }
  BLOOMLAB_TYPED_INLINE bool MayContain(uint64_t key) const {
    return LookupKey(key);
  }
  BLOOMLAB_TYPED_INLINE bool MayContain(std::string_view key) const {
    return LookupKey(key);
  }

  // As in Filter.
  void Insert(LossyKey auto key) = delete;
  bool MayContain(LossyKey auto key) const = delete;
  void Insert(std::initializer_list<std::string_view>) = delete;
  bool MayContain(std::initializer_list<std::string_view>) const = delete;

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
        hash_(filter_->seed()),
        has_family_(filter_->strategy().hash->name == Family::kTraits.name) {}

  template <class Key>
  BLOOMLAB_TYPED_INLINE void InsertKey(Key key) {
    if (!inlines()) return filter_->Insert(key);
    OneKey<Layout>::Insert(ranges(), DrawsOf(hash_, key), words_);
  }
  template <class Key>
  BLOOMLAB_TYPED_INLINE bool LookupKey(Key key) const {
    if (!inlines()) return filter_->MayContain(key);
    return OneKey<Layout>::Lookup(ranges(), DrawsOf(hash_, key), words_);
  }

  HWY_INLINE bool inlines() const {
    return !kAnyHash || (BLOOMLAB_HAS_AES && HWY_LIKELY(has_family_));
  }

  // A layout reads either its blocks or its positions.
  HWY_INLINE DrawRanges ranges() const { return {range_, range_, kK}; }

  // On the heap, so that `this` does not escape: the compiler can then keep the
  // other members in registers across a loop of inserts.
  std::unique_ptr<Filter> filter_;
  uint64_t* words_;
  uint64_t range_;
  std::conditional_t<kAnyHash, Aes, Family> hash_;
  bool has_family_;
};

}  // namespace HWY_NAMESPACE

// Files compiled for different instruction sets get different types.
namespace typed = HWY_NAMESPACE;
using typed::TypedFilter;

}  // namespace bloomlab
HWY_AFTER_NAMESPACE();

#undef BLOOMLAB_BY_PART
#undef BLOOMLAB_FOR_TARGET
#undef BLOOMLAB_HAS_AES
#undef BLOOMLAB_HAS_BYTE_PERMUTE
#undef BLOOMLAB_HAS_MASKED_LOAD
#undef BLOOMLAB_HAS_ROTATION
#undef BLOOMLAB_HAS_WORD_PERMUTE
#undef BLOOMLAB_HWY_AT_LEAST
#undef BLOOMLAB_TYPED_INLINE
