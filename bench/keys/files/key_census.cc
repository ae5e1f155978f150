#include "bloomlab/bench/keys/files/key_census.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "bloomlab/bench/keys/files/fingerprint_set.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/hashing/hash.h"
#include "bloomlab/hashing/internal/status.h"
#include "bloomlab/hashing/internal/xxhash.h"

namespace bloomlab {
namespace {

// A bijection, with constants that no hash under test has: the first 64
// fractional bits of the square roots of 3, 5 and 7.
uint64_t Scramble(uint64_t x) {
  x = (x ^ (x >> 32)) * 0xbb67ae8584caa73b;
  x = (x ^ (x >> 29)) * 0x3c6ef372fe94f82b;
  x = (x ^ (x >> 32)) * 0xa54ff53a5f1d36f1;
  return x ^ (x >> 29);
}

bool IsPadded(std::string_view key) {
  return !key.empty() &&
         (absl::ascii_isblank(key.front()) || absl::ascii_isblank(key.back()));
}

// A fingerprint has level L or more with chance 2^-L, by bits that a
// FingerprintSet does not use. Only keys from least_level on are counted, and
// with `may_sample` that level rises as keys come.
absl::StatusOr<KeySummary> Count(KeyReader& reader, bool may_sample,
                                 const NewKeyVisitor& visit) {
  constexpr uint64_t kExactKeys = 1 << 21;
  constexpr uint64_t kLeastSample = 1 << 18;
  const auto level = [](uint64_t fingerprint) {
    return std::countr_zero(fingerprint >> 5 | 1 << 24);
  };
  KeySummary summary;
  summary.name = reader.name();
  summary.kind = reader.kind();
  std::array<uint64_t, 25> at_level = {};
  int least_level = 0;
  const auto sampled = [&](int from) {
    return std::reduce(at_level.begin() + from, at_level.end());
  };
  FingerprintSet seen;
  std::vector<uint64_t> fingerprints;
  std::vector<uint32_t> chosen;
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch keys) {
    if (summary.num_read == 0)
      summary.first_key = ShowFirstKey(summary.kind, keys);
    summary.num_read += keys.size();
    Fingerprint(keys, fingerprints);
    chosen.resize(keys.size());
    size_t count = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      chosen[count] = i;
      fingerprints[count] = fingerprints[i];
      count += level(fingerprints[i]) >= least_level;
    }
    seen.InsertAll({fingerprints.data(), count}, [&](size_t j) {
      const size_t i = chosen[j];
      ++at_level[level(fingerprints[j])];
      summary.checksum += fingerprints[j];
      if (summary.kind == KeyKind::kStrings && IsPadded(keys.strings()[i]))
        summary.num_padded += uint64_t{1} << least_level;
      if (!visit) return;
      visit(fingerprints[j], keys.has_strings() ? keys.strings()[i]
                                                : BytesOf(keys.integers()[i]));
    });
    if (may_sample && sampled(0) > kExactKeys) {
      while (sampled(least_level + 1) > kLeastSample) ++least_level;
    }
    return absl::OkStatus();
  }));
  summary.is_estimate = least_level > 0;
  uint64_t count = sampled(least_level);
  if (summary.is_estimate) count += std::llround(4 * std::sqrt(count));
  summary.num_distinct = std::min(count << least_level, summary.num_read);
  return summary;
}

}  // namespace

void Fingerprint(KeyBatch keys, std::vector<uint64_t>& fingerprints) {
  fingerprints.resize(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys.has_strings()) {
      // The high half, since the low one is plain XXH3 at some lengths.
      const std::string_view key = keys.strings()[i];
      fingerprints[i] = Scramble(XXH3_128bits(key.data(), key.size()).high64);
    } else {
      fingerprints[i] = Scramble(keys.integers()[i]);
    }
  }
}

std::string KeySummary::ToString() const {
  const uint64_t duplicates = num_read - num_distinct;
  std::string text = absl::StrFormat(
      "%s: %s%d distinct %s key%s, %s%d duplicate%s; the first is %s", name,
      is_estimate ? "at most " : "", num_distinct, KeyKindName(kind),
      num_distinct == 1 ? "" : "s", is_estimate ? "at least " : "", duplicates,
      duplicates == 1 ? "" : "s", first_key);
  if (num_padded > 0) {
    absl::StrAppendFormat(&text, "; %d with spaces at an end, which count",
                          num_padded);
  }
  return text;
}

absl::StatusOr<KeySummary> CountKeys(KeyReader& reader,
                                     const NewKeyVisitor& visit) {
  return Count(reader, /*may_sample=*/false, visit);
}

absl::StatusOr<KeySummary> EstimateKeys(KeyReader& reader) {
  return Count(reader, /*may_sample=*/true, {});
}

}  // namespace bloomlab
