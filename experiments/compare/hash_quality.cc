#include "bloomlab/experiments/compare/hash_quality.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

namespace bloomlab {
namespace {

// These counts set what the tests can see: a bias of 0.07 in the avalanche, a
// correlation of 0.05, and bins whose weights spread by 9%.
constexpr size_t kAvalancheKeys = 4096;
constexpr size_t kCorrelationKeys = 512;  // For each input bit.
constexpr size_t kUniformityKeys = 131'072;
constexpr size_t kKeysPerBin = 8;

// On numbered keys of over 16 bytes, XXH3's bits j and j + 32 flip together
// with a correlation of up to 0.2, and yet its F matches the theory.
constexpr double kHarmlessCorrelation = 0.5;

using Values = std::vector<uint64_t>;

// Two members of a family, seeded as a filter seeds them.
class FunctionPair {
 public:
  FunctionPair(const Strategy& strategy, uint64_t seed, const Target& target)
      : bits_(strategy.hash_bits) {
    const Hash& hash = *strategy.hash;
    if (hash.gives_draws()) {
      bits_ = std::min(bits_, 32);
      const std::array<uint64_t, 2> ranges = {Mask() + 1, Mask() + 1};
      functions_ = hash.bind_draws(seed, ranges, strategy.hash_bits, target);
    } else {
      functions_ = {hash.bind(DeriveSeed(seed, 0), target),
                    hash.bind(DeriveSeed(seed, 1), target)};
    }
  }

  int bits() const { return bits_; }

  Values Apply(KeyBatch keys, int which = 0) const {
    Values values(keys.size());
    functions_[which](keys, values.data());
    for (uint64_t& value : values) value &= Mask();
    return values;
  }

 private:
  uint64_t Mask() const { return ~uint64_t{0} >> (64 - bits_); }

  int bits_;
  std::vector<HashFunction> functions_;
};

QualityTest Worse(const QualityTest& a, const QualityTest& b) {
  return std::abs(b.z) > std::abs(a.z) ? b : a;
}

// Avalanche and bit independence.

// The output bits that change with an input bit, for each key that has it.
Values OutputFlips(const FunctionPair& hash, KeyBatch keys, size_t bit) {
  Values before;
  Values after;
  if (keys.has_strings()) {
    std::vector<std::string_view> views;
    std::string bytes;
    for (const std::string_view key : keys.strings()) {
      if (key.size() <= bit / 8) continue;
      views.push_back(key);
      bytes += key;
      char& byte = bytes[bytes.size() - 1 - bit / 8];
      byte = static_cast<char>(byte ^ (1 << (bit % 8)));
    }
    before = hash.Apply(views);
    const char* next = bytes.data();
    for (std::string_view& view : views) {
      view = {std::exchange(next, next + view.size()), view.size()};
    }
    after = hash.Apply(views);
  } else {
    Values flipped(keys.integers().begin(), keys.integers().end());
    for (uint64_t& key : flipped) key ^= uint64_t{1} << bit;
    before = hash.Apply(keys);
    after = hash.Apply(flipped);
  }
  for (size_t i = 0; i < after.size(); ++i) after[i] ^= before[i];
  return after;
}

// Column j holds bit j of every value, 64 values to a word.
std::array<Values, 64> Columns(std::span<const uint64_t> values) {
  std::array<Values, 64> columns;
  for (size_t first = 0; first < values.size(); first += 64) {
    std::array<uint64_t, 64> square = {};
    std::copy_n(&values[first], std::min<size_t>(64, values.size() - first),
                square.begin());
    // Transposes by swapping quarters, then the quarters of each, and so on.
    uint64_t low = 0xffffffff;
    for (size_t half = 32; half > 0; half /= 2, low ^= low << half) {
      for (size_t i = 0; i < 64; i = (i + half + 1) & ~half) {
        const uint64_t moved = ((square[i] >> half) ^ square[i + half]) & low;
        square[i] ^= moved << half;
        square[i + half] ^= moved;
      }
    }
    for (size_t j = 0; j < 64; ++j) columns[j].push_back(square[j]);
  }
  return columns;
}

// Where a key and its flipped twin are both among the keys, one toss is counted
// twice. That at most doubles the variance, which this allows for.
double ZOfTosses(double share_of_heads, size_t tosses) {
  return (share_of_heads - 0.5) * std::sqrt(2 * static_cast<double>(tosses));
}

void AddAvalancheRow(const Values& flips, int bits, QualityTest& worst,
                     BitMatrix& avalanche) {
  const std::array<Values, 64> columns = Columns(flips);
  std::vector<double>& row = avalanche.emplace_back();
  for (int j = 0; j < bits; ++j) {
    double ones = 0;
    for (const uint64_t word : columns[j]) ones += std::popcount(word);
    const double share = ones / static_cast<double>(flips.size());
    row.push_back(share);
    worst = Worse(worst, {worst.name, share, worst.expected,
                          ZOfTosses(share, flips.size())});
  }
}

QualityTest BitIndependence(const Values& flips, int bits,
                            BitMatrix& correlation) {
  QualityTest worst = {"bit-independence", 0, 0, 0};
  const std::array<Values, 64> columns = Columns(flips);
  correlation.resize(bits);
  for (int b = 1; b < bits; ++b) {
    for (int a = 0; a < b; ++a) {
      int64_t unequal = 0;
      for (size_t i = 0; i < columns[a].size(); ++i) {
        unequal += std::popcount(columns[a][i] ^ columns[b][i]);
      }
      const double equal =
          1 - static_cast<double>(unequal) / static_cast<double>(flips.size());
      correlation[b].push_back(2 * equal - 1);
      worst = Worse(worst, {worst.name, 2 * equal - 1, worst.expected,
                            ZOfTosses(equal, flips.size())});
    }
  }
  worst.tolerance = kHarmlessCorrelation;
  return worst;
}

void TestFlips(const FunctionPair& hash, KeyBatch keys, HashQuality& quality) {
  QualityTest avalanche = {"avalanche", 0.5, 0.5, 0};
  Values pooled;
  for (size_t bit = 0; bit < 64; ++bit) {
    Values flips = OutputFlips(hash, keys, bit);
    if (flips.empty()) break;
    AddAvalancheRow(flips, hash.bits(), avalanche, quality.avalanche);
    flips.resize(std::min(flips.size(), kCorrelationKeys));
    pooled.insert(pooled.end(), flips.begin(), flips.end());
  }
  quality.tests.push_back(avalanche);
  quality.tests.push_back(
      BitIndependence(pooled, hash.bits(), quality.correlation));
}

// Uniformity and collisions.

// Chi-square of `count` items over 2^bin_bits bins, with Wilson and Hilferty's
// normal approximation. Too even a spread fails too: it is the keys' structure
// showing through, and other keys may line up less kindly.
template <class BinOf>
QualityTest Uniformity(std::string_view name, size_t count, int bin_bits,
                       BinOf bin_of) {
  std::vector<double> loads(size_t{1} << bin_bits);
  for (size_t i = 0; i < count; ++i) ++loads[bin_of(i)];
  const auto bins = static_cast<double>(loads.size());
  const double mean = static_cast<double>(count) / bins;
  double squares = 0;
  for (const double load : loads) squares += (load - mean) * (load - mean);
  const double ratio = squares / mean / (bins - 1);
  const double variance = 2 / (9 * (bins - 1));
  return {name, ratio, 1,
          (std::cbrt(ratio) - 1 + variance) / std::sqrt(variance)};
}

// Only an excess fails. The z is the signed root of the Poisson deviance.
QualityTest Collisions(Values values, int bits) {
  std::sort(values.begin(), values.end());
  const auto found = static_cast<double>(
      values.end() - std::unique(values.begin(), values.end()));
  const auto keys = static_cast<double>(values.size());
  const double load = std::ldexp(keys, -bits);
  // The exact form cancels at light load.
  const double expected =
      keys * (load < 1e-4 ? load / 2 : 1 + std::expm1(-load) / load);
  const double deviance =
      found > expected
          ? 2 * (found * std::log(found / expected) - found + expected)
          : 0;
  return {"collisions", found, expected, std::sqrt(std::max(deviance, 0.0))};
}

void TestSpread(const FunctionPair& hash, KeyBatch keys, HashQuality& quality) {
  const KeyBatch some = keys.Slice(0, kUniformityKeys);
  const Values first = hash.Apply(some, 0);
  const Values second = hash.Apply(some, 1);
  const auto high = [&](uint64_t x, int n) { return x >> (hash.bits() - n); };
  const auto low = [](uint64_t x, int n) { return x % (uint64_t{1} << n); };

  const int most_bits = std::max(
      2, static_cast<int>(std::bit_width(some.size() / kKeysPerBin)) - 1);
  const auto alone = [&](std::string_view name, auto end) {
    const int n = std::min(most_bits, hash.bits());
    return Uniformity(name, some.size(), n,
                      [&](size_t i) { return end(first[i], n); });
  };
  const auto paired = [&](auto end) {
    const int n = std::min(most_bits / 2, hash.bits());
    return Uniformity(kSeedIndependence, some.size(), 2 * n, [&](size_t i) {
      return end(first[i], n) << n | end(second[i], n);
    });
  };
  quality.tests.push_back(alone("high-bits", high));
  quality.tests.push_back(alone("low-bits", low));
  quality.tests.push_back(Collisions(hash.Apply(keys), hash.bits()));
  quality.tests.push_back(Worse(paired(high), paired(low)));
}

}  // namespace

HashQuality MeasureQuality(const Strategy& strategy, KeyBatch keys,
                           uint64_t seed, const Target& target) {
  const FunctionPair hash(strategy, seed, target);
  HashQuality quality;
  TestFlips(hash, keys.Slice(0, kAvalancheKeys), quality);
  TestSpread(hash, keys, quality);
  return quality;
}

}  // namespace bloomlab
