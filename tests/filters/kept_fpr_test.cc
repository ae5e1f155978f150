#include "bloomlab/filters/bloom/kept_fpr.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

namespace bloomlab {
namespace {

TEST(KeptFpr, ChanceNeverTakesAWellSizedFilterPastTheLimit) {
  std::mt19937_64 random(1);
  for (const Layout* layout : Layouts()) {
    for (const uint64_t n : {1, 2, 5, 20, 100, 500}) {
      for (const double fpr : {0.3, 0.01, 1e-4, 1e-8}) {
        absl::StatusOr<Filter> filter =
            Filter::Create({.num_keys = n, .fpr = fpr, .layout = layout->name});
        if (!filter.ok() || filter->num_bits() > 1 << 16) continue;
        const double limit = FprLimit(filter->spec(), n, fpr);
        std::vector<uint64_t> keys(n);
        double worst = 0;
        for (int trial = 0; trial < 1000; ++trial) {
          std::ranges::generate(keys, std::ref(random));
          filter->Clear();
          filter->Insert(keys);
          worst = std::max(worst, filter->FprFromFill());
          ASSERT_FALSE(HasTooFewBits(*filter, n)) << filter->Describe();
        }
        EXPECT_LE(worst, limit) << filter->Describe() << ", N = " << n;
      }
    }
  }
}

TEST(KeptFpr, TheLimitOfALargeFilterIsTwiceItsTarget) {
  const FilterSpec spec = Resolve({.num_keys = 10'000, .fpr = 0.01})->spec;
  EXPECT_EQ(FprLimit(spec, 10'000, 0.01), 0.02);
  EXPECT_DOUBLE_EQ(FprLimit(spec, 10'000, 0.8), 0.9);
}

}  // namespace
}  // namespace bloomlab
