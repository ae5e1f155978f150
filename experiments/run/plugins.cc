#include "bloomlab/experiments/run/plugins.h"

#include <dlfcn.h>

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "bloomlab/hashing/hash.h"
#include "bloomlab/hashing/internal/status.h"
#include "bloomlab/hashing/plugin.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {
namespace {

struct PluginFunctor {
  uint64_t operator()(uint64_t seed, std::string_view key) const {
    return plugin.hash_bytes(seed, key.data(), key.size()) & mask;
  }
  uint64_t operator()(uint64_t seed, uint64_t key) const {
    if (plugin.hash_u64 == nullptr) return (*this)(seed, BytesOf(key));
    return plugin.hash_u64(seed, key) & mask;
  }

  BloomlabPlugin plugin;
  uint64_t mask = ~uint64_t{0} >> (64 - plugin.bits);
};

std::string Fingerprint(const PluginFunctor& hash) {
  uint64_t digest = 0;
  std::string key;
  for (uint64_t i = 0; i < 300; ++i) {
    digest = DeriveSeed(digest, hash(i, std::string_view(key)));
    digest = DeriveSeed(digest, hash(i, DeriveSeed(0, i)));
    key += static_cast<char>(i);
  }
  return absl::StrFormat("%016x", digest);
}

absl::StatusOr<BloomlabPlugin> OpenLibrary(const std::string& path) {
  // Given a bare name, dlopen would search the system's folders instead.
  const std::string file =
      path.find('/') == std::string::npos ? "./" + path : path;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return BadInput("%s", dlerror());
  const auto describe = reinterpret_cast<decltype(&bloomlab_plugin)>(
      dlsym(library, "bloomlab_plugin"));
  if (describe == nullptr) {
    return BadInput("it does not define bloomlab_plugin(); see plugin.h");
  }
  const BloomlabPlugin* const plugin = describe();
  if (plugin == nullptr || plugin->version != BLOOMLAB_PLUGIN_VERSION) {
    return BadInput("it does not describe itself as version %d of plugin.h",
                    BLOOMLAB_PLUGIN_VERSION);
  }
  if (plugin->name == nullptr || plugin->hash_bytes == nullptr) {
    return BadInput("`name` and `hash_bytes` must be set");
  }
  if (plugin->bits < 1 || plugin->bits > 64) {
    return BadInput("`bits` is %d, and must be from 1 to 64", plugin->bits);
  }
  return *plugin;
}

absl::Status Load(const std::string& path) {
  BLOOMLAB_ASSIGN_OR_RETURN(const BloomlabPlugin plugin, OpenLibrary(path));
  const PluginFunctor functor{plugin};
  const std::string fingerprint = Fingerprint(functor);
  if (Fingerprint(functor) != fingerprint) {
    return BadInput("it gives different values for the same seed and key");
  }
  Hash hash = MakeHash(plugin.name, functor, plugin.bits, plugin.stable != 0);
  hash.summary = "from the plugin " + path;
  BLOOMLAB_RETURN_IF_ERROR(RegisterHash(std::move(hash)).status());
  PluginFingerprints()[plugin.name] =
      plugin.stable != 0 ? fingerprint : "unstable";
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadPlugin(const std::string& path) {
  return WithContext("--plugin " + path, Load(path));
}

std::map<std::string, std::string>& PluginFingerprints() {
  static auto& fingerprints = *new std::map<std::string, std::string>;
  return fingerprints;
}

}  // namespace bloomlab
