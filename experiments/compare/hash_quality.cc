#include "bloomlab/experiments/compare/hash_quality.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <functional>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "bloomlab/hashing/internal/bytes.h"

namespace bloomlab {
namespace {

// These counts set what the tests can see: a bias of 0.07 in the avalanche, a
// correlation of 0.05, and bins whose weights spread by 9%.
constexpr size_t kAvalancheKeys = 4096;
constexpr size_t kCorrelationKeys = 512;  // For each input bit.
constexpr size_t kUniformityKeys = 131'072;
constexpr size_t kKeysPerBin = 8;
constexpr int kEndBits = 20;
constexpr size_t kLongestRun = 2048;

// On numbered keys of over 16 bytes, XXH3's bits j and j + 32 flip together
// with a correlation of up to 0.2, and yet its F matches the theory.
constexpr double kHarmlessCorrelation = 0.5;
// In the length test wyhash repeats 1% of its XORs, at no cost in F.
constexpr double kHarmlessRepeats = 0.05 * kLongestRun;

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

// Keys that differ little.

// The hashes of some keys, and of an altered twin of each.
struct Twins {
  Values before;
  Values after;

  Values Flips() const {
    return std::views::zip_transform(std::bit_xor(), before, after) |
           std::ranges::to<Values>();
  }

  // Of the pairs in rising order only, so that none counts twice where both its
  // keys were given.
  Values RisingFlips() const {
    Values flips;
    for (const auto [a, b] : std::views::zip(before, after)) {
      if (a < b) flips.push_back(a ^ b);
    }
    return flips;
  }
};

// Bits are numbered from the last byte.
void FlipBit(std::span<char> key, size_t bit) {
  key[key.size() - 1 - bit / 8] ^= static_cast<char>(1 << bit % 8);
}

// The keys that have this bit, with and without it flipped.
Twins TwinsByBit(const FunctionPair& hash, KeyBatch keys, size_t bit) {
  if (!keys.has_strings()) {
    Values flipped(std::from_range, keys.integers());
    for (uint64_t& key : flipped) key ^= uint64_t{1} << bit;
    return {hash.Apply(keys), hash.Apply(flipped)};
  }
  std::vector<std::string_view> views;
  std::string bytes;
  for (const std::string_view key : keys.strings()) {
    if (key.size() <= bit / 8) continue;
    views.push_back(key);
    FlipBit(bytes += key, bit);
  }
  Values before = hash.Apply(views);
  const char* next = bytes.data();
  for (std::string_view& view : views)
    view = {std::exchange(next, next + view.size()), view.size()};
  return {std::move(before), hash.Apply(views)};
}

// Runs of zero bytes, each with the run that is one byte longer.
Twins TwinsByLength(const FunctionPair& hash) {
  const std::string zeros(kLongestRun, '\0');
  std::vector<std::string_view> runs;
  for (size_t size = 0; size <= zeros.size(); ++size)
    runs.emplace_back(zeros.data(), size);
  const Values values = hash.Apply(runs);
  return {{values.begin(), values.end() - 1},
          {values.begin() + 1, values.end()}};
}

// The hashes of all keys that differ from the first in two bits. Of a string
// only the last 32 bytes are taken.
Values HashesNearFirst(const FunctionPair& hash, KeyBatch keys) {
  std::string_view first =
      keys.has_strings() ? keys.strings()[0] : BytesOf(keys.integers()[0]);
  first.remove_prefix(first.size() - std::min<size_t>(first.size(), 32));
  std::string bytes;
  for (size_t high = 0; high < 8 * first.size(); ++high) {
    for (size_t low = 0; low < high; ++low) {
      const auto key = std::span(bytes += first).last(first.size());
      FlipBit(key, high);
      FlipBit(key, low);
    }
  }
  std::vector<std::string_view> strings;
  Values integers;
  for (size_t at = 0; at < bytes.size(); at += first.size()) {
    strings.emplace_back(&bytes[at], first.size());
    if (!keys.has_strings()) integers.push_back(Read<uint64_t>(&bytes[at]));
  }
  return keys.has_strings() ? hash.Apply(strings) : hash.Apply(integers);
}

// Collisions.

// Only an excess fails. The z is the signed root of the Poisson deviance.
QualityTest Collisions(std::string_view name, size_t repeats, size_t count,
                       int bits) {
  const auto found = static_cast<double>(repeats);
  const auto keys = static_cast<double>(count);
  const double load = std::ldexp(keys, -bits);
  // The exact form cancels at light load.
  const double expected =
      keys * (load < 1e-4 ? load / 2 : 1 + std::expm1(-load) / load);
  const double deviance =
      found > expected
          ? 2 * (found * std::log(found / expected) - found + expected)
          : 0;
  return {name, found, expected, std::sqrt(std::max(deviance, 0.0))};
}

// In the top kEndBits bits of the values or in the bottom ones, whichever is
// worse. Whole values would collide too rarely to show a fault.
QualityTest CollisionsAtEnds(std::string_view name, const Values& values,
                             int bits) {
  const int kept = std::min(bits, kEndBits);
  const auto from = [&](int shift) {
    std::vector<bool> seen(size_t{1} << kept);
    size_t repeats = 0;
    for (const uint64_t value : values) {
      auto is_seen = seen[(value >> shift) & (seen.size() - 1)];
      repeats += is_seen;
      is_seen = true;
    }
    return Collisions(name, repeats, values.size(), kept);
  };
  return Worse(from(0), from(bits - kept));
}

// Avalanche and bit independence.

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

void TestNearKeys(const FunctionPair& hash, KeyBatch keys,
                  HashQuality& quality) {
  QualityTest avalanche = {"avalanche", 0.5, 0.5, 0};
  QualityTest differential = {"differential", 0, 0, 0};
  Values pooled;
  for (size_t bit = 0; bit < 64; ++bit) {
    const Twins twins = TwinsByBit(hash, keys, bit);
    const Values flips = twins.Flips();
    if (flips.empty()) break;
    AddAvalancheRow(flips, hash.bits(), avalanche, quality.avalanche);
    pooled.append_range(flips | std::views::take(kCorrelationKeys));
    differential = Worse(
        differential,
        CollisionsAtEnds(differential.name, twins.RisingFlips(), hash.bits()));
  }
  quality.tests.append_range(std::array{
      avalanche, BitIndependence(pooled, hash.bits(), quality.correlation),
      differential,
      CollisionsAtEnds("sparse", HashesNearFirst(hash, keys), hash.bits())});
  if (!keys.has_strings()) return;
  quality.tests
      .emplace_back(
          CollisionsAtEnds("length", TwinsByLength(hash).Flips(), hash.bits()))
      .tolerance = kHarmlessRepeats;
}

// Uniformity.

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
  Values all = hash.Apply(keys);
  std::ranges::sort(all);
  quality.tests.push_back(Collisions(
      "collisions", std::ranges::unique(all).size(), all.size(), hash.bits()));
  quality.tests.push_back(Worse(paired(high), paired(low)));
}

}  // namespace

HashQuality MeasureQuality(const Strategy& strategy, KeyBatch keys,
                           uint64_t seed, const Target& target) {
  const FunctionPair hash(strategy, seed, target);
  HashQuality quality;
  TestNearKeys(hash, keys.Slice(0, kAvalancheKeys), quality);
  TestSpread(hash, keys, quality);
  return quality;
}

}  // namespace bloomlab
