// Tests of a hash on given keys, as far as they matter to a filter.
//
//   HashQuality quality = MeasureQuality(strategy, keys, seed, target);
//   for (const QualityTest& test : quality.tests) if (test.failed()) ...
//
// A filter lives with one seed, so each test is of one member of the family:
// an average over seeds would hide what that member does to structured keys.

#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bloomlab/hashing/key_batch.h"
#include "bloomlab/hashing/strategy.h"
#include "bloomlab/hashing/target.h"

namespace bloomlab {

inline constexpr std::string_view kSeedIndependence = "seed-independence";

struct QualityTest {
  // An ideal hash passes even the worst of 64 x 64 cells 99.999% of the time.
  static constexpr double kFailingZ = 6;

  std::string_view name;
  double value;          // Of a matrix, the cell furthest from `expected`.
  double expected;       // Of an ideal hash.
  double z;              // Their difference, in standard deviations.
  double tolerance = 0;  // A smaller difference passes, however sure it is.

  bool failed() const {
    return std::abs(z) > kFailingZ && std::abs(value - expected) > tolerance;
  }
};

using BitMatrix = std::vector<std::vector<double>>;

struct HashQuality {
  // avalanche:          how often flipping an input bit flips an output bit;
  // bit-independence:   the correlation between two output bits' flips;
  // differential:       collisions among the XORs of two keys' hashes, where
  // the
  //                     keys differ in one given bit;
  // sparse:             collisions among keys that differ in a few bits;
  // length:             the same as differential for strings, on runs of zeros
  //                     that differ by one byte in length;
  // high-bits, low-bits: chi-square per degree of freedom, at each end;
  // collisions:         keys whose whole hash an earlier key has;
  // seed-independence:  chi-square of a key's values under two seeds.
  std::vector<QualityTest> tests;

  // [input bit][output bit]. The input bits of a string are those of its last 8
  // bytes, the last byte first; short keys give fewer rows.
  BitMatrix avalanche;
  // [b][a] for output bits a < b.
  BitMatrix correlation;
};

// The keys must be distinct. The strategy's scheme plays no part. A family that
// gives draws is tested on its draws from [0, 2^32).
HashQuality MeasureQuality(const Strategy& strategy, KeyBatch keys,
                           uint64_t seed, const Target& target);

}  // namespace bloomlab
