#include "bloomlab/experiments/compare/stages.h"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/compare/hash_quality.h"
#include "gtest/gtest.h"

namespace bloomlab {
namespace {

using Names = std::set<std::string_view>;

uint64_t Ideal(uint64_t seed, uint64_t key) { return DeriveSeed(key, seed); }

HashQuality QualityOf(const Hash& hash, std::string_view shape,
                      uint64_t seed = 1) {
  KeyBuffer buffer;
  return MeasureQuality(
      {&hash, Scheme::kSeeded, hash.bits},
      (*FindKeyGenerator(shape))->Get(seed, 0, 65'536, buffer), seed,
      Targets().front());
}

// A hash of integers, made from a function of the seed and the key.
template <class Function>
Hash HashFrom(Function function, int bits = 64) {
  const auto bind = [function](uint64_t seed, const Target&) -> HashFunction {
    return [function, seed](KeyBatch keys, uint64_t* values) {
      for (const uint64_t key : keys.integers())
        *values++ = function(seed, key);
    };
  };
  return {.bits = bits, .bind = bind};
}

Names Failed(const HashQuality& quality) {
  Names failed;
  for (const QualityTest& test : quality.tests) {
    if (test.failed()) failed.insert(test.name);
  }
  return failed;
}

TEST(HashQualityTest, AGoodHashPassesOnEveryShape) {
  uint64_t seed = 0;
  for (const KeyGenerator& shape : KeyGenerators()) {
    EXPECT_EQ(Failed(QualityOf(**FindHash("xxh3"), shape.name(), ++seed)),
              Names{})
        << shape.name();
  }
}

TEST(HashQualityTest, NarrowButGoodHashesPass) {
  for (const int bits : {1, 8, 16, 24, 32}) {
    const HashQuality quality = QualityOf(HashFrom(Ideal, bits), "sequential");
    EXPECT_EQ(Failed(quality), Names{}) << bits;
    EXPECT_EQ(quality.avalanche.front().size(), bits);
  }
}

TEST(HashQualityTest, AvalancheShowsWhichInputBitMissesWhichOutputBit) {
  const auto hash = [](uint64_t seed, uint64_t key) {
    constexpr uint64_t kOutput = uint64_t{1} << 37;
    return (Ideal(seed, key) & ~kOutput) | (Ideal(~seed, key | 32) & kOutput);
  };
  const HashQuality quality = QualityOf(HashFrom(hash), "random");
  EXPECT_EQ(Failed(quality), Names{"avalanche"});
  EXPECT_EQ(quality.avalanche[5][37], 0);
  EXPECT_NEAR(quality.avalanche[37][5], 0.5, 5 * 0.5 / 64);
}

TEST(HashQualityTest, BitIndependenceShowsACopiedBit) {
  const auto hash = [](uint64_t seed, uint64_t key) {
    const uint64_t value = Ideal(seed, key) & ~(uint64_t{1} << 40);
    return value | ((value >> 20) & 1) << 40;
  };
  const HashQuality quality = QualityOf(HashFrom(hash), "random");
  EXPECT_EQ(Failed(quality), Names{"bit-independence"});
  EXPECT_EQ(quality.correlation[40][20], 1);
}

TEST(HashQualityTest, EachPlantedFaultFailsItsOwnTest) {
  const auto failed = [](auto hash) {
    return Failed(QualityOf(HashFrom(hash), "random"));
  };
  EXPECT_EQ(failed([](uint64_t, uint64_t key) { return Ideal(0, key); }),
            Names{kSeedIndependence});
  EXPECT_EQ(failed([](uint64_t seed, uint64_t key) {
              return Ideal(seed, Ideal(seed, key) >> 36);
            }),
            Names{"collisions"});
  // One value in 512 is moved into a single bin, at one end or the other.
  for (const int shift : {0, 48}) {
    const Names names = failed([shift](uint64_t seed, uint64_t key) {
      const bool moved = Ideal(~seed, key) % 512 == 0;
      return Ideal(seed, key) | (moved ? uint64_t{0xffff} << shift : 0);
    });
    EXPECT_EQ(names, Names{shift == 0 ? "low-bits" : "high-bits"});
  }
}

Question QuestionOf(uint64_t num_keys, double fpr) {
  return {.keys = &KeyGenerators().front(),
          .num_keys = num_keys,
          .fpr = fpr,
          .types = FilterTypes(),
          .strategies = {*FindStrategy("xxh3"), *FindStrategy("crc32")}};
}

TEST(CandidatesTest, EveryPlanMeetsTheFprWithinTheMemory) {
  for (uint64_t i = 0; i < 12; ++i) {
    Question question =
        QuestionOf(1 + DeriveSeed(1, i) % (uint64_t{1} << 3 * i),
                   0.1 / static_cast<double>(1 << i));
    question.max_bytes = 8 + question.num_keys * 3;
    const std::vector<Candidate> candidates = SizeCandidates(question).value();
    for (const Candidate& candidate : candidates) {
      const auto& [spec, num_keys, fpr] = candidate.sizing;
      ASSERT_EQ(spec.num_bits == 0, candidate.rejection.has_value());
      if (candidate.rejection) continue;
      EXPECT_LE(spec.num_bits, 8 * *question.max_bytes);
      EXPECT_LE(spec.type->PromisedFpr(spec, question.num_keys), *question.fpr);
      EXPECT_GE(num_keys, question.num_keys);

      const Sizing scaled = candidate.ScaledTo(25'000);
      EXPECT_EQ(scaled.spec.parameter, spec.parameter);
      EXPECT_EQ(scaled.spec.strategy, spec.strategy);
      EXPECT_NEAR(spec.type->IdealFpr(scaled.spec, scaled.num_keys) /
                      spec.type->IdealFpr(spec, num_keys),
                  1, 0.02);
    }
    EXPECT_FALSE(candidates.front().rejection);
  }
}

Candidate Timed(double ns, double ns_low, uint64_t num_bits, double fpr,
                int round = 0) {
  return {.sizing = {{.num_bits = num_bits}, 1, fpr},
          .lookup = Speed{ns, ns_low, ns, ns_low, 1},
          .round = round};
}

std::string Order(const Question& question, std::vector<Candidate> candidates) {
  Rank(question, candidates);
  std::string order;
  for (const Candidate& candidate : candidates) {
    order += std::to_string(candidate.rank) + ":" +
             std::to_string(candidate.spec().num_bits) + " ";
  }
  return order;
}

TEST(RankTest, TiesShareARankAndTheRejectedHaveNone) {
  std::vector<Candidate> candidates = {
      Timed(0.1, 0.1, 5, 0.01), Timed(2.0, 2.0, 10, 0.01),
      Timed(1.0, 1.0, 40, 0.01), Timed(1.04, 1.04, 30, 0.01),
      Timed(1.2, 0.9, 20, 0.01)};
  candidates.front().rejection = Rejection();
  EXPECT_EQ(Order({}, candidates), "1:20 1:30 1:40 4:10 0:5 ");
}

TEST(RankTest, AMissCostTradesTimeForFpr) {
  const std::vector<Candidate> candidates = {Timed(1, 1, 10, 1e-3),
                                             Timed(5, 5, 20, 1e-5)};
  EXPECT_EQ(Order({.miss_seconds = 1e-6}, candidates), "1:10 2:20 ");
  EXPECT_EQ(Order({.miss_seconds = 1e-5}, candidates), "1:20 2:10 ");
}

TEST(RankTest, ALaterRoundComesFirstWhateverTheTimes) {
  EXPECT_EQ(Order({}, {Timed(1, 1, 10, 0.01, 0), Timed(3, 3, 20, 0.01, 2),
                       Timed(2, 2, 30, 0.01, 2), Timed(3, 3, 5, 0.01, 1)}),
            "1:30 2:20 3:5 4:10 ");
}

}  // namespace
}  // namespace bloomlab
