// Counts the distinct keys of a stream in 10 to 15 bytes each, whatever their
// length.
//
//   absl::StatusOr<KeySummary> summary = CountKeys(reader);
//   std::cerr << summary->ToString() << "\n";
//
// Numbers of 8 bytes are counted exactly. Other keys are told apart by 64-bit
// fingerprints: among 10^9 of them, two are taken for one with a chance of 3%.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/key_reader.h"

namespace bloomlab {

struct KeySummary {
  std::string name;
  KeyKind kind = KeyKind::kStrings;
  uint64_t num_read = 0;  // Duplicates included.
  uint64_t num_distinct = 0;
  bool is_estimate = false;  // Of num_distinct and num_padded.
  uint64_t num_padded = 0;   // Distinct keys with a space or tab at either end.
  std::string first_key;     // Fit to print.
  // Of the set of keys: their order, repeats and line ends do not change it.
  uint64_t checksum = 0;

  // urls.txt: 980 distinct text keys, 20 duplicates; the first is "http://a"
  std::string ToString() const;
};

// Sees each distinct key once; an integer comes as BytesOf(key). Sorting by
// fingerprint shuffles keys, in a way unrelated to any hash under test.
using NewKeyVisitor =
    std::function<void(uint64_t fingerprint, std::string_view key)>;

// Makes one pass.
absl::StatusOr<KeySummary> CountKeys(KeyReader& reader,
                                     const NewKeyVisitor& visit = {});

// The same up to 2^21 distinct keys. Beyond, it counts a sample of at least
// 2^18 in under 100 MB, and gives no checksum. num_distinct is then an upper
// bound: the estimate plus four standard deviations (0.8%), or num_read if
// less.
absl::StatusOr<KeySummary> EstimateKeys(KeyReader& reader);

// Writes the 64-bit fingerprints by which these tell keys apart.
void Fingerprint(KeyBatch keys, std::vector<uint64_t>& fingerprints);

}  // namespace bloomlab
