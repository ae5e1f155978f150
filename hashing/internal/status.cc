#include "bloomlab/hashing/internal/status.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace bloomlab {
namespace {

// Levenshtein's distance, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool same =
          absl::ascii_tolower(letter) == absl::ascii_tolower(b[j]);
      const size_t best =
          std::min({diagonal + (same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

absl::Status WithContext(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrFormat("%s: %s", context, status.message())};
}

absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known) {
  std::string hint = ".";
  size_t least = std::max<size_t>(2, name.size() / 2) + 1;
  for (const std::string& candidate : known) {
    if (const size_t distance = EditDistance(name, candidate);
        distance < least) {
      least = distance;
      hint = absl::StrFormat("; did you mean '%s'?", candidate);
    }
  }
  return BadInput("unknown %s '%s'%s Choose from: %s", kind, name, hint,
                  absl::StrJoin(known, ", "));
}

absl::Status CheckName(std::string_view kind, std::string_view name,
                       size_t max_size) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= max_size &&
      std::ranges::all_of(name, is_allowed)) {
    return absl::OkStatus();
  }
  return BadInput(
      "a %s's name has 1 to %d letters, digits and \"-_.\"; '%s' does not",
      kind, max_size, name);
}

}  // namespace bloomlab
