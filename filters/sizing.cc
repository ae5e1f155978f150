#include "bloomlab/filters/sizing.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "bloomlab/filters/theory.h"
#include "bloomlab/hashing/status.h"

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

// Searches one layout's filters, with K fixed or free.
class Sizer {
 public:
  Sizer(const Layout& layout, std::optional<int> k,
        const std::optional<Strategy>& strategy)
      : layout_(layout), k_(k), strategy_(strategy) {}

  // The size of the smallest filter.
  uint64_t bits_step() const {
    return layout_.bits_step(k_.value_or(layout_.k_step()));
  }

  // The best filter of at most max_bits, which is at least bits_step().
  Plan Best(uint64_t num_keys, uint64_t max_bits) const {
    if (k_) return At(num_keys, max_bits, *k_);
    const int step = layout_.k_step();
    const uint64_t last = std::min<uint64_t>(layout_.max_k, max_bits) / step;
    const auto at = [&](uint64_t steps) {
      return At(num_keys, max_bits, static_cast<int>(steps) * step);
    };
    const auto beats = [](const Plan& larger_k, const Plan& smaller_k) {
      return larger_k.fpr < smaller_k.fpr * (1 - kWorthwhileGain);
    };
    if (last == 1 || num_keys == 0) return at(1);

    const double textbook_k =
        ln2 * static_cast<double>(max_bits) / static_cast<double>(num_keys);
    if (layout_.bits_step(step) == layout_.bits_step(2 * step)) {
      // F falls and then rises with K.
      return at(FirstWhere(1, last - 1, textbook_k / step, [&](uint64_t i) {
        return !beats(at(i + 1), at(i));
      }));
    }
    // Each K rounds M differently, which leaves several dips.
    Plan best = at(1);
    for (uint64_t i = 2;
         i <= last && static_cast<double>(i * step) <= 2 * textbook_k; ++i) {
      if (const Plan plan = at(i); beats(plan, best)) best = plan;
    }
    return best;
  }

  std::optional<Plan> LeastBits(uint64_t num_keys, double fpr) const {
    const uint64_t step = bits_step();
    const double guess = static_cast<double>(num_keys) *
                         TextbookBitsPerKey(fpr) / static_cast<double>(step);
    const uint64_t steps = FirstWhere(
        1, kMaxBits / step, guess,
        [&](uint64_t i) { return Best(num_keys, i * step).fpr <= fpr; });
    if (steps > kMaxBits / step) return std::nullopt;
    return Best(num_keys, steps * step);
  }

  std::optional<Plan> MostKeys(uint64_t max_bits, double fpr) const {
    const double guess =
        static_cast<double>(max_bits) / TextbookBitsPerKey(fpr);
    const uint64_t too_many = FirstWhere(1, kMaxKeys, guess, [&](uint64_t n) {
      return Best(n, max_bits).fpr > fpr;
    });
    if (too_many == 1) return std::nullopt;
    return Best(too_many - 1, max_bits);
  }

 private:
  Plan At(uint64_t num_keys, uint64_t max_bits, int k) const {
    const Geometry geometry =
        *layout_.MakeGeometry(max_bits - max_bits % layout_.bits_step(k), k);
    return {&layout_, geometry, num_keys,
            strategy_ ? PromisedFpr(layout_, geometry, num_keys, *strategy_)
                      : ExactFpr(geometry, num_keys)};
  }

  const Layout& layout_;
  std::optional<int> k_;
  std::optional<Strategy> strategy_;
};

absl::Status CheckGoal(const Goal& goal) {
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
  return absl::OkStatus();
}

// Why no filter of this layout holds goal.num_keys at goal.fpr.
absl::Status Unreachable(const Layout& layout, const Goal& goal,
                         const std::optional<Strategy>& strategy) {
  const double least =
      Sizer(layout, goal.k, strategy).Best(*goal.num_keys, kMaxBits).fpr;
  if (!Sizer(layout, goal.k, {}).LeastBits(*goal.num_keys, *goal.fpr)) {
    return BadInput(
        "%s cannot hold N = %d at F = %g: even at the limit of 2^40 bits, F "
        "is %.3g",
        layout.name, *goal.num_keys, *goal.fpr, least);
  }
  // The floor of a key's one hash is the same in every layout.
  const bool is_of_the_hash =
      strategy->scheme == Scheme::kRemix &&
      (!layout.parquet_salts || strategy->hash_bits <= 48);
  // More seeds need not help a narrow hash: a CRC collides alike under all.
  const bool needs_more_bits = strategy->scheme == Scheme::kSeeded ||
                               strategy->hash_bits < (is_of_the_hash ? 64 : 32);
  return BadInput(
      "F = %g is below the floor of %.2g that %d bits of %s under %s leave%s "
      "at N = %d; use %s",
      *goal.fpr, least, strategy->hash_bits, strategy->hash->name,
      SchemeName(strategy->scheme),
      is_of_the_hash ? "" : absl::StrFormat(" in %s", layout.name),
      *goal.num_keys, needs_more_bits ? "a wider hash" : "the scheme 'seeded'");
}

// Whether `other` would do the plan's job in two thirds of the memory.
bool WastesMemory(const Plan& plan, const Goal& goal, const Layout& other,
                  const Strategy& strategy) {
  constexpr uint64_t kTriflingBits = uint64_t{4096} * 8;
  const bool size_is_free = goal.num_keys && goal.fpr;
  const uint64_t bits =
      size_is_free ? plan.geometry.num_bits() : *goal.num_bits;
  if (size_is_free && bits <= kTriflingBits) return false;
  return Sizer(other, goal.k, strategy).Best(plan.num_keys, bits * 2 / 3).fpr <
         goal.fpr.value_or(plan.fpr);
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Layout& layout, const Goal& goal,
                              const std::optional<Strategy>& strategy) {
  BLOOMLAB_RETURN_IF_ERROR(CheckGoal(goal));
  if (goal.k) BLOOMLAB_RETURN_IF_ERROR(layout.CheckK(*goal.k));
  const Sizer sizer(layout, goal.k, strategy);

  if (goal.num_keys && goal.fpr) {
    const std::optional<Plan> plan = sizer.LeastBits(*goal.num_keys, *goal.fpr);
    if (!plan) return Unreachable(layout, goal, strategy);
    if (plan->geometry.num_bits() > goal.num_bits.value_or(kMaxBits)) {
      return BadInput("%s needs %d bits for N = %d at F = %g, but has only %d",
                      layout.name, plan->geometry.num_bits(), *goal.num_keys,
                      *goal.fpr, *goal.num_bits);
    }
    return *plan;
  }

  const uint64_t max_bits = *goal.num_bits;
  if (max_bits < sizer.bits_step()) {
    return BadInput("%s needs at least %d bits, but has only %d", layout.name,
                    sizer.bits_step(), max_bits);
  }
  if (goal.num_keys) return sizer.Best(*goal.num_keys, max_bits);
  if (!goal.fpr) {
    const double half_full = ln2 * static_cast<double>(max_bits) / *goal.k;
    return sizer.Best(static_cast<uint64_t>(half_full), max_bits);
  }
  if (const auto plan = sizer.MostKeys(max_bits, *goal.fpr)) return *plan;
  return BadInput("%s cannot meet F = %g in %d bits: one key gives %.3g",
                  layout.name, *goal.fpr, max_bits,
                  sizer.Best(1, max_bits).fpr);
}

absl::StatusOr<Plan> MakeDefaultPlan(const Goal& goal,
                                     const Strategy& strategy) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Layout* fastest, FindLayout("split512"));
  BLOOMLAB_ASSIGN_OR_RETURN(const Layout* smallest, FindLayout("classic"));
  absl::StatusOr<Plan> plan = MakePlan(*fastest, goal, strategy);
  if (plan.ok() && !WastesMemory(*plan, goal, *smallest, strategy)) return plan;
  return MakePlan(*smallest, goal, strategy);
}

}  // namespace bloomlab
