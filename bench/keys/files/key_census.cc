#include "bloomlab/bench/keys/files/key_census.h"

#include <cstddef>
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

bool IsPadded(std::string_view key) {
  return !key.empty() &&
         (absl::ascii_isblank(key.front()) || absl::ascii_isblank(key.back()));
}

}  // namespace

std::string KeySummary::ToString() const {
  const uint64_t duplicates = num_read - num_distinct;
  std::string text = absl::StrFormat(
      "%s: %d distinct %s key%s, %d duplicate%s; the first is %s", name,
      num_distinct, KeyKindName(kind), num_distinct == 1 ? "" : "s", duplicates,
      duplicates == 1 ? "" : "s", first_key);
  if (num_padded > 0) {
    absl::StrAppendFormat(&text, "; %d with spaces at an end, which count",
                          num_padded);
  }
  return text;
}

absl::StatusOr<KeySummary> CountKeys(KeyReader& reader,
                                     const NewKeyVisitor& visit) {
  constexpr size_t kPrefetchDistance = 32;
  KeySummary summary;
  summary.name = reader.name();
  summary.kind = reader.kind();
  FingerprintSet seen;
  std::vector<uint64_t> fingerprints;
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch keys) {
    if (summary.num_read == 0)
      summary.first_key = ShowFirstKey(summary.kind, keys);
    summary.num_read += keys.size();
    Fingerprint(keys, fingerprints);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (i + kPrefetchDistance < keys.size()) {
        seen.Prefetch(fingerprints[i + kPrefetchDistance]);
      }
      if (!seen.Insert(fingerprints[i])) continue;
      ++summary.num_distinct;
      summary.checksum += fingerprints[i];
      summary.num_padded +=
          summary.kind == KeyKind::kStrings && IsPadded(keys.strings()[i]);
      if (!visit) continue;
      visit(fingerprints[i], keys.has_strings() ? keys.strings()[i]
                                                : BytesOf(keys.integers()[i]));
    }
    return absl::OkStatus();
  }));
  return summary;
}

}  // namespace bloomlab
