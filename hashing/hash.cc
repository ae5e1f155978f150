#include "bloomlab/hashing/hash.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "absl/strings/ascii.h"
#include "bloomlab/hashing/registry.h"
#include "bloomlab/hashing/status.h"

namespace bloomlab {
namespace {

struct Registry {
  std::mutex mutex;
  std::deque<Hash> hashes = BuiltInHashes();  // A deque keeps addresses.
};

// Never destroyed: filters in static storage point into it.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  return registry;
}

bool IsValidName(std::string_view name) {
  return !name.empty() && name.size() <= 32 &&
         std::all_of(name.begin(), name.end(), [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
         });
}

}  // namespace

std::vector<const Hash*> Hashes() {
  Registry& registry = TheRegistry();
  const std::scoped_lock lock(registry.mutex);
  std::vector<const Hash*> hashes;
  hashes.reserve(registry.hashes.size());
  for (const Hash& hash : registry.hashes) hashes.push_back(&hash);
  return hashes;
}

absl::StatusOr<const Hash*> FindHash(std::string_view name) {
  std::vector<std::string> known;
  for (const Hash* hash : Hashes()) {
    if (hash->name == name) return hash;
    known.push_back(hash->name);
  }
  return UnknownName("hash", name, known);
}

absl::StatusOr<const Hash*> RegisterHash(Hash hash) {
  if (!IsValidName(hash.name)) {
    return BadInput(
        "a hash's name has 1 to 32 letters, digits and \"-_.\"; '%s' does not",
        hash.name);
  }
  if (hash.bits < 1 || hash.bits > 64) {
    return BadInput("hash '%s' declares %d bits; 1 to 64 are possible",
                    hash.name, hash.bits);
  }
  if (!hash.bind && !hash.bind_draws) {
    return BadInput("hash '%s' has no function", hash.name);
  }
  Registry& registry = TheRegistry();
  const std::scoped_lock lock(registry.mutex);
  for (const Hash& other : registry.hashes) {
    if (other.name == hash.name) {
      return BadInput("there is a hash called '%s' already", hash.name);
    }
  }
  return &registry.hashes.emplace_back(std::move(hash));
}

}  // namespace bloomlab
