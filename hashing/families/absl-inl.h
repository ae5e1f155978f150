// absl::Hash, which differs from process to process on purpose. It takes no
// seed: ours is hashed as the first of two values.

#if defined(BLOOMLAB_HASHING_FAMILIES_ABSL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_ABSL_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_ABSL_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_ABSL_INL_H_
#endif

#include <string_view>

#include "absl/hash/hash.h"
#include "absl/strings/string_view.h"
#include "bloomlab/hashing/internal/family.h"
#include "bloomlab/hashing/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bloomlab::HWY_NAMESPACE {

class AbslHash {
 public:
  static constexpr uint32_t kLengthClasses[] = {3, 8, 16, 32, 64};
  static constexpr HashTraits kTraits = {
      .name = "absl",
      .summary = "absl::Hash of this process",
      .stable = false,
      .length_classes = kLengthClasses};

  explicit AbslHash(uint64_t seed) : seed_(seed) {}

  uint64_t operator()(std::string_view key) const {
    return absl::HashOf(seed_, absl::string_view(key.data(), key.size()));
  }
  uint64_t operator()(uint64_t key) const { return absl::HashOf(seed_, key); }

 private:
  uint64_t seed_;
};

}  // namespace bloomlab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // BLOOMLAB_HASHING_FAMILIES_ABSL_INL_H_
