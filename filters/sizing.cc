#include "bloomlab/filters/sizing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

using std::numbers::ln2;

// A larger K costs time, so it must lower F by more than this share.
constexpr double kWorthwhileGain = 1e-7;

// The least x in [low, high] for which a condition holds, given that it holds
// for all larger ones too; high + 1 if none. Gallops from a guess and bisects.
template <class Condition>
uint64_t FirstWhere(uint64_t low, uint64_t high, double guess,
                    Condition holds) {
  auto probe = static_cast<uint64_t>(
      std::clamp(guess, static_cast<double>(low), static_cast<double>(high)));
  uint64_t end = high + 1;
  for (uint64_t stride = 1 + probe / 32; low < end;
       stride = std::min(2 * stride, high)) {
    if (holds(probe)) {
      end = probe;
      probe = end - std::min(stride, (end - low + 1) / 2);
    } else {
      low = probe + 1;
      probe = low + std::min(stride - 1, (end - low) / 2);
    }
  }
  return end;
}

double TextbookBitsPerKey(double fpr) { return -std::log(fpr) / (ln2 * ln2); }

// Searches one type's filters, with K (its parameter) fixed or free.
class Sizer {
 public:
  Sizer(const FilterType& type, std::optional<int> k, const Strategy& strategy)
      : type_(type), k_(k), strategy_(strategy) {}

  // The size of the smallest filter.
  uint64_t bits_step() const {
    return type_.BitsStep(k_.value_or(type_.parameter_step));
  }

  // The best filter of at most max_bits, which is at least bits_step().
  Sizing Best(uint64_t num_keys, uint64_t max_bits) const {
    if (k_) return At(num_keys, max_bits, *k_);
    const int step = type_.parameter_step;
    const uint64_t last =
        std::min<uint64_t>(type_.max_parameter, max_bits) / step;
    const auto at = [&](uint64_t steps) {
      return At(num_keys, max_bits, static_cast<int>(steps) * step);
    };
    const auto beats = [](const Sizing& larger_k, const Sizing& smaller_k) {
      return larger_k.fpr < smaller_k.fpr * (1 - kWorthwhileGain);
    };
    if (last == 1 || num_keys == 0) return at(1);

    const double textbook_k =
        ln2 * static_cast<double>(max_bits) / static_cast<double>(num_keys);
    if (type_.BitsStep(step) == type_.BitsStep(2 * step)) {
      // F falls and then rises with K.
      return at(FirstWhere(1, last - 1, textbook_k / step, [&](uint64_t i) {
        return !beats(at(i + 1), at(i));
      }));
    }
    // Each K rounds M differently, which leaves several dips.
    Sizing best = at(1);
    for (uint64_t i = 2;
         i <= last && static_cast<double>(i * step) <= 2 * textbook_k; ++i) {
      if (const Sizing sizing = at(i); beats(sizing, best)) best = sizing;
    }
    return best;
  }

  std::optional<Sizing> LeastBits(uint64_t num_keys, double fpr) const {
    const uint64_t step = bits_step();
    const double guess = static_cast<double>(num_keys) *
                         TextbookBitsPerKey(fpr) / static_cast<double>(step);
    const uint64_t steps = FirstWhere(
        1, kMaxBits / step, guess,
        [&](uint64_t i) { return Best(num_keys, i * step).fpr <= fpr; });
    if (steps > kMaxBits / step) return std::nullopt;
    return Best(num_keys, steps * step);
  }

  std::optional<Sizing> MostKeys(uint64_t max_bits, double fpr) const {
    const double guess =
        static_cast<double>(max_bits) / TextbookBitsPerKey(fpr);
    const uint64_t too_many = FirstWhere(1, kMaxKeys, guess, [&](uint64_t n) {
      return Best(n, max_bits).fpr > fpr;
    });
    if (too_many == 1) return std::nullopt;
    return Best(too_many - 1, max_bits);
  }

 private:
  Sizing At(uint64_t num_keys, uint64_t max_bits, int k) const {
    const FilterSpec spec = {&type_, max_bits - max_bits % type_.BitsStep(k), k,
                             strategy_};
    return {spec, num_keys, type_.PromisedFpr(spec, num_keys)};
  }

  const FilterType& type_;
  std::optional<int> k_;
  Strategy strategy_;
};

// Why no filter of this type holds goal.num_keys at goal.fpr.
absl::Status Unreachable(const FilterType& type, const Goal& goal,
                         const Strategy& strategy) {
  const double least =
      Sizer(type, goal.k, strategy).Best(*goal.num_keys, kMaxBits).fpr;
  if (!Sizer(type, goal.k, {}).LeastBits(*goal.num_keys, *goal.fpr)) {
    return BadInput(
        "%s cannot hold N = %d at F = %g: even at the limit of 2^40 bits, F "
        "is %.3g",
        type.name, *goal.num_keys, *goal.fpr, least);
  }
  if (strategy.hash->moduli && strategy.hash_bits == strategy.hash->bits) {
    return BadInput(
        "F = %g is below the floor of %.2g that %s leaves at N = %d, since no "
        "draw reaches the bits above its prime; use another hash",
        *goal.fpr, least, strategy.hash->name, *goal.num_keys);
  }
  // The floor of a key's one hash is the same in every layout.
  const bool is_of_the_hash =
      strategy.scheme == Scheme::kRemix &&
      (type.AsBloom() == nullptr || !type.AsBloom()->traits.parquet_salts ||
       strategy.hash_bits <= 48);
  // More seeds need not help a narrow hash: a CRC collides alike under all.
  const bool needs_more_bits = strategy.scheme == Scheme::kSeeded ||
                               strategy.hash_bits < (is_of_the_hash ? 64 : 32);
  return BadInput(
      "F = %g is below the floor of %.2g that %d bits of %s under %s leave%s "
      "at N = %d; use %s",
      *goal.fpr, least, strategy.hash_bits, strategy.hash->name,
      SchemeName(strategy.scheme),
      is_of_the_hash ? "" : absl::StrFormat(" in %s", type.name),
      *goal.num_keys, needs_more_bits ? "a wider hash" : "the scheme 'seeded'");
}

// Whether `other` would do the same job in two thirds of the memory.
bool WastesMemory(const Sizing& sizing, const Goal& goal,
                  const FilterType& other, const Strategy& strategy) {
  constexpr uint64_t kNegligibleBits = uint64_t{4096} * 8;
  const bool size_is_free = goal.num_keys && goal.fpr;
  const uint64_t bits = size_is_free ? sizing.spec.num_bits : *goal.num_bits;
  if (size_is_free && bits <= kNegligibleBits) return false;
  return Sizer(other, goal.k, strategy)
             .Best(sizing.num_keys, bits * 2 / 3)
             .fpr < goal.fpr.value_or(sizing.fpr);
}

}  // namespace

absl::Status FilterType::CheckGoal(const Goal& goal,
                                   const Strategy& strategy) const {
  if (goal.fpr && !(*goal.fpr > 0 && *goal.fpr < 1)) {  // NaN fails too.
    return BadInput("F must lie strictly between 0 and 1, not %g", *goal.fpr);
  }
  if (goal.fpr && *goal.fpr < kMinFpr) {
    return BadInput("F = %g is below the limit of %g", *goal.fpr, kMinFpr);
  }
  if (goal.num_keys > kMaxKeys) {
    return BadInput("N = %d is above the limit of 2^40 keys", *goal.num_keys);
  }
  if (goal.num_bits && (*goal.num_bits == 0 || *goal.num_bits > kMaxBits)) {
    return BadInput("M must be from 1 to 2^40 bits (128 GiB), not %d",
                    *goal.num_bits);
  }
  if (!(goal.num_keys && goal.fpr) &&
      !(goal.num_bits && (goal.num_keys || goal.fpr || goal.k))) {
    return BadInput(
        "a filter's size needs two of N (keys), F (false-positive rate) and M "
        "(bits), or M and K");
  }
  if (goal.k) BLOOMLAB_RETURN_IF_ERROR(CheckParameter(*goal.k));
  return CheckStrategy(strategy);
}

absl::StatusOr<Sizing> FilterType::Size(const Goal& goal,
                                        const Strategy& strategy) const {
  BLOOMLAB_RETURN_IF_ERROR(CheckGoal(goal, strategy));
  const Sizer sizer(*this, goal.k, strategy);

  if (goal.num_keys && goal.fpr) {
    const std::optional<Sizing> sizing =
        sizer.LeastBits(*goal.num_keys, *goal.fpr);
    if (!sizing) return Unreachable(*this, goal, strategy);
    if (sizing->spec.num_bits > goal.num_bits.value_or(kMaxBits)) {
      return BadInput("%s needs %d bits for N = %d at F = %g, but has only %d",
                      name, sizing->spec.num_bits, *goal.num_keys, *goal.fpr,
                      *goal.num_bits);
    }
    return *sizing;
  }

  const uint64_t max_bits = *goal.num_bits;
  if (max_bits < sizer.bits_step()) {
    return BadInput("%s needs at least %d bits, but has only %d", name,
                    sizer.bits_step(), max_bits);
  }
  if (goal.num_keys) return sizer.Best(*goal.num_keys, max_bits);
  if (!goal.fpr) {
    const double half_full = ln2 * static_cast<double>(max_bits) / *goal.k;
    return sizer.Best(static_cast<uint64_t>(half_full), max_bits);
  }
  if (const auto sizing = sizer.MostKeys(max_bits, *goal.fpr)) return *sizing;
  return BadInput("%s cannot meet F = %g in %d bits: one key gives %.3g", name,
                  *goal.fpr, max_bits, sizer.Best(1, max_bits).fpr);
}

absl::StatusOr<Plan> MakePlan(const Layout& layout, const Goal& goal,
                              const std::optional<Strategy>& strategy) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Sizing sizing,
                            layout.Size(goal, strategy.value_or(Strategy())));
  return Plan{&layout, layout.GeometryOf(sizing.spec), sizing.num_keys,
              sizing.fpr};
}

absl::StatusOr<Sizing> SizeInDefaultLayout(const Goal& goal,
                                           const Strategy& strategy) {
  const FilterType& smallest = **FindFilterType("classic");
  absl::StatusOr<Sizing> fastest =
      (*FindFilterType("split512"))->Size(goal, strategy);
  if (fastest.ok() && !WastesMemory(*fastest, goal, smallest, strategy))
    return fastest;
  return smallest.Size(goal, strategy);
}

}  // namespace bloomlab
