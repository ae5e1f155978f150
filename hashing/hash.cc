#include "bloomlab/hashing/hash.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

// The lists of families/all-inl.h, as compiled for one target.
using HashesOn = const std::vector<Hash>&(const Target& target);
HashesOn PublishedHashesOn, OwnHashesOn, SimpleHashesOn, RetiredHashesOn;

namespace {

// Each binds on whichever target it is asked for.
std::deque<Hash> BuiltInHashes() {
  std::deque<Hash> hashes;
  for (HashesOn* on :
       {PublishedHashesOn, OwnHashesOn, SimpleHashesOn, RetiredHashesOn}) {
    const std::vector<Hash>& list = on(Targets().back());
    for (size_t i = 0; i < list.size(); ++i) {
      Hash& hash = hashes.emplace_back(list[i]);
      if (hash.gives_draws()) {
        hash.bind_draws = [on, i](uint64_t seed, auto ranges, int hash_bits,
                                  const Target& target) {
          return on(target)[i].bind_draws(seed, ranges, hash_bits, target);
        };
      } else {
        hash.bind = [on, i](uint64_t seed, const Target& target) {
          return on(target)[i].bind(seed, target);
        };
      }
    }
  }
  return hashes;
}

struct Registry {
  std::mutex mutex;
  std::deque<Hash> hashes = BuiltInHashes();  // A deque keeps addresses.
};

// Never destroyed: filters in static storage point into it.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  return registry;
}

template <class Condition>
std::vector<const Hash*> HashesWhere(const Condition& holds) {
  const std::scoped_lock lock(TheRegistry().mutex);
  std::vector<const Hash*> hashes;
  for (const Hash& hash : TheRegistry().hashes) {
    if (holds(hash)) hashes.push_back(&hash);
  }
  return hashes;
}

}  // namespace

std::vector<const Hash*> Hashes() {
  return HashesWhere([](const Hash& hash) { return hash.former_name.empty(); });
}

absl::StatusOr<const Hash*> FindHash(std::string_view name) {
  const auto found =
      HashesWhere([name](const Hash& hash) { return hash.name == name; });
  return FindByName("hash", name, found.empty() ? Hashes() : found);
}

std::string HashOfVersion1(std::string_view name) {
  const auto retired = HashesWhere([name](const Hash& hash) {
    return !name.empty() && hash.former_name == name;
  });
  return retired.empty() ? std::string(name) : retired.front()->name;
}

absl::StatusOr<const Hash*> RegisterHash(Hash hash) {
  BLOOMLAB_RETURN_IF_ERROR(CheckName("hash", hash.name, 32));
  if (hash.bits < 1 || hash.bits > 64) {
    return BadInput("hash '%s' declares %d bits; 1 to 64 are possible",
                    hash.name, hash.bits);
  }
  if (!hash.bind && !hash.bind_draws) {
    return BadInput("hash '%s' has no function", hash.name);
  }
  Registry& registry = TheRegistry();
  const std::scoped_lock lock(registry.mutex);
  if (std::ranges::contains(registry.hashes, hash.name, &Hash::name)) {
    return BadInput("there is a hash called '%s' already", hash.name);
  }
  return &registry.hashes.emplace_back(std::move(hash));
}

}  // namespace bloomlab
