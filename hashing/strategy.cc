#include "bloomlab/hashing/strategy.h"

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

const std::vector<SchemeInfo>& Schemes() {
  static const std::vector<SchemeInfo> schemes = {
      {Scheme::kRemix, "remix", "one hash, stretched by multiplication"},
      {Scheme::kSeeded, "seeded", "a separately seeded hash for each draw"},
      {Scheme::kDouble, "double", "double hashing: (a + i*b) mod r"},
      {Scheme::kEnhanced, "enhanced",
       "enhanced double hashing: (a + i*b + (i^3 - i)/6) mod r"},
  };
  return schemes;
}

const std::string& SchemeName(Scheme scheme) {
  return Schemes()[static_cast<size_t>(scheme)].name;
}

absl::StatusOr<Scheme> FindScheme(std::string_view name) {
  std::vector<std::string> known;
  for (const SchemeInfo& info : Schemes()) {
    if (info.name == name) return info.scheme;
    known.push_back(info.name);
  }
  return UnknownName("scheme", name, known);
}

absl::StatusOr<Strategy> FindStrategy(std::string_view hash_name,
                                      std::string_view scheme_name,
                                      std::optional<int> hash_bits) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Hash* hash, FindHash(hash_name));
  Scheme scheme = hash->gives_draws() ? Scheme::kSeeded : Scheme::kRemix;
  if (!scheme_name.empty()) {
    BLOOMLAB_ASSIGN_OR_RETURN(scheme, FindScheme(scheme_name));
  }
  if (hash->gives_draws() && scheme != Scheme::kSeeded) {
    return BadInput(
        "%s has a function for each draw, so its only scheme is seeded",
        hash->name);
  }
  const int bits = hash_bits.value_or(hash->bits);
  if (bits < 1 || bits > hash->bits) {
    return BadInput("%s can be truncated to 1 to %d bits, not %d", hash->name,
                    hash->bits, bits);
  }
  return Strategy{hash, scheme, bits};
}

}  // namespace bloomlab
