// Hashes from shared libraries that implement hashing/plugin.h.

#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"

namespace bloomlab {

// Registers the library's hash under its own name, for the life of the process.
// Not thread-safe.
absl::Status LoadPlugin(const std::string& path);

// For each loaded hash, its name and a digest of its values on fixed keys, by
// which a run folder notices that a plugin has been changed.
std::map<std::string, std::string>& PluginFingerprints();

}  // namespace bloomlab
