#include "bloomlab/experiments/run/key_cache.h"

#include "bloomlab/bench/keys/generators/key_generators.h"

namespace bloomlab {

void KeyCache::Add(const std::shared_ptr<const KeySource>& source) {
  opened_.try_emplace({source->name(), {}}, OpenedKeys{source, {}});
}

absl::StatusOr<const OpenedKeys*> KeyCache::Open(const std::string& name,
                                                 const Settings& grid,
                                                 uint64_t max_keys) {
  auto found = opened_.find({name, {}});
  if (found != opened_.end() && !found->second.file) return &found->second;
  const Settings flags =
      FindKeyGenerator(name).ok() ? Settings() : grid.Only(KeyFlags());
  found = opened_.find({name, flags});
  if (found != opened_.end()) return &found->second;
  BLOOMLAB_ASSIGN_OR_RETURN(
      const OpenedKeys keys,
      OpenKeys(paths_.contains(name) ? paths_[name] : name,
               KeyOptions::From(flags), max_keys));
  if (keys.file)
    absl::StrAppendFormat(&checksums_[name], "%016x", keys.file->checksum);
  return &(opened_[{name, flags}] = keys);
}

}  // namespace bloomlab
