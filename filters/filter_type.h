// The one interface behind which every kind of filter sits.
//
//   const FilterType* type = *FindFilterType("split512");
//   Sizing sizing = *type->Size({.num_keys = n, .fpr = 0.01}, strategy);
//   auto filter = *type->Build(sizing.spec, {.seed = 1}, keys);
//   filter->MayContain(queries, found, Api::kBatch);

#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bloomlab/hashing/key_batch.h"
#include "bloomlab/hashing/strategy.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

class Filter;
class FilterType;
class Layout;

inline constexpr uint64_t kMaxBits = uint64_t{1} << 40;  // 128 GiB
inline constexpr uint64_t kMaxKeys = uint64_t{1} << 40;
inline constexpr int kMaxK = 128;
// Below this, F would come near the end of a double's range.
inline constexpr double kMinFpr = 1e-100;

// Which filter: with a seed and the keys, this decides every bit.
struct FilterSpec {
  const FilterType* type = nullptr;
  uint64_t num_bits = 0;
  int parameter = 0;       // K in a Bloom filter; see parameter_name.
  Strategy strategy = {};  // Without a hash, it stands for ideal hashing.

  // "split512, M = 1024, K = 8, xxh3 (64 bits), remix"
  std::string Describe() const;

  friend bool operator==(const FilterSpec&, const FilterSpec&) = default;
  // By names and numbers, so the order is the same in every process.
  friend std::strong_ordering operator<=>(const FilterSpec&, const FilterSpec&);
};

// N and F:    the least M whose F meets the target.
// N and M:    the F that results.
// M and F:    the largest N.
// N, F and M: as N and F, but an error if that takes more than M.
// M and K:    the N that sets half of a Bloom filter's bits.
// M is a ceiling, rounded down to whole blocks. K is the best one unless given.
struct Goal {
  std::optional<uint64_t> num_keys = {};
  std::optional<double> fpr = {};
  std::optional<uint64_t> num_bits = {};
  std::optional<int> k = {};  // The type's parameter.
};

// The answer to a Goal.
struct Sizing {
  FilterSpec spec;
  uint64_t num_keys;
  double fpr;  // At num_keys.
};

// F under ideal hashing. Each filter has its own, by how its keys fell.
struct FprModel {
  double mean;
  double relative_variance;  // Between filters, over the mean squared.
};

// One call for all the keys, or the filter's one-key call in a loop.
enum class Api : uint8_t { kBatch, kSingle };

// A filter of any type, at one virtual call per batch. Const methods are safe
// from many threads.
class AnyFilter {
 public:
  explicit AnyFilter(const FilterSpec& spec) : spec_(spec) {}
  virtual ~AnyFilter() = default;

  const FilterSpec& spec() const { return spec_; }

  // `found` has one element per key.
  virtual void MayContain(KeyBatch keys, std::span<bool> found,
                          Api api) const = 0;
  size_t CountMayContain(KeyBatch keys) const;

  // These fail unless the type declares `inserts` or `erases`.
  virtual absl::Status Insert(KeyBatch keys, Api api);
  virtual absl::Status Erase(KeyBatch keys);

  // Removes every key, and keeps the memory.
  virtual void Clear() = 0;

  // All that lookups read.
  virtual std::span<const std::byte> bytes() const = 0;

  // For what only a Bloom filter has, such as its fill; null for other types.
  virtual Filter* AsBloom() { return nullptr; }
  const Filter* AsBloom() const {
    return const_cast<AnyFilter*>(this)->AsBloom();
  }

 private:
  FilterSpec spec_;
};

// Passes each batch of a set of keys to its argument. A build may call it more
// than once, and gets the same keys each time.
using KeyStream = absl::FunctionRef<void(absl::FunctionRef<void(KeyBatch)>)>;

struct BuildOptions {
  uint64_t seed = 0;
  const Target* target = &Targets().front();
  int num_threads = 1;  // At most; the result does not depend on it.
};

// What a type declares about itself.
struct FilterTypeTraits {
  const char* name;     // For --layout: 1 to 16 bytes, as files store it.
  const char* summary;  // One line, for `bloomlab list`.

  // The parameter is a multiple of parameter_step, up to max_parameter.
  const char* parameter_name = "K";
  int parameter_step = 1;
  int max_parameter = kMaxK;

  bool inserts = false;   // Keys can be added after the build.
  bool erases = false;    // Keys can be removed.
  bool merges = false;    // Two filters of one spec and seed have a union.
  bool fills_up = false;  // Past some N, a build or an insert fails.
};

class FilterType : public FilterTypeTraits {
 public:
  explicit FilterType(const FilterTypeTraits& traits)
      : FilterTypeTraits(traits) {}
  virtual ~FilterType() = default;

  // Valid values of M are the multiples of this, up to kMaxBits.
  virtual uint64_t BitsStep(int parameter) const = 0;

  // These say why the type cannot have their argument, if it cannot.
  absl::Status CheckParameter(int parameter) const;
  virtual absl::Status CheckStrategy(const Strategy& /*strategy*/) const {
    return absl::OkStatus();
  }
  absl::Status Check(const FilterSpec& spec) const;  // Both of those, and M.
  absl::Status CheckGoal(const Goal& goal, const Strategy& strategy) const;

  // The mean F of such filters with num_keys keys, under ideal hashing.
  virtual double IdealFpr(const FilterSpec& spec, uint64_t num_keys) const = 0;
  // The same with its variance, by default 0, which sizing does not need.
  virtual FprModel Model(const FilterSpec& spec, uint64_t num_keys) const {
    return {IdealFpr(spec, num_keys), 0};
  }
  // IdealFpr, plus the floor from keys that spec.strategy cannot tell apart.
  // By default, those that share their one hash.
  virtual double PromisedFpr(const FilterSpec& spec, uint64_t num_keys) const;

  // By PromisedFpr. The default search needs an
  // F that falls with M, rises with N, and has one minimum in the parameter.
  virtual absl::StatusOr<Sizing> Size(const Goal& goal,
                                      const Strategy& strategy = {}) const;

  // A filter that holds these keys, which may repeat.
  virtual absl::StatusOr<std::unique_ptr<AnyFilter>> BuildFromStream(
      const FilterSpec& spec, const BuildOptions& options,
      KeyStream keys) const = 0;
  absl::StatusOr<std::unique_ptr<AnyFilter>> Build(const FilterSpec& spec,
                                                   const BuildOptions& options,
                                                   KeyBatch keys = {}) const;

  // For what only a Bloom layout has, such as its geometry; else null.
  virtual const Layout* AsBloom() const { return nullptr; }
};

// The built-in types, then those registered since.
std::vector<const FilterType*> FilterTypes();
absl::StatusOr<const FilterType*> FindFilterType(std::string_view name);

// `type` must live as long as the process. Fails if its name is taken or is not
// 1 to 16 letters, digits and "-_.".
absl::Status RegisterFilterType(const FilterType& type);

}  // namespace bloomlab
