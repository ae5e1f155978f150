#include "bloomlab/bench/peers/peers.h"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "absl/strings/str_split.h"
#include "bloomlab/bench/machine.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

struct Module {
  const char* file;
  const char* name;
  const char* needs;
};

constexpr Module kModules[] = {
    {"boost_native", "Boost.Bloom", "Boost 1.90 or later"},
    {"boost_avx2", "Boost.Bloom for AVX2", "Boost 1.90 or later, on x86"},
    {"arrow", "Arrow", "libparquet"},
    {"typed", "Our typed filter", "BLOOMLAB_PEERS=ON"},
};

// The build leaves a text file beside each module: the library's version, and
// on the next line the CPU features that the code may use. Loading it to ask
// would already run some of that code.
absl::StatusOr<void*> Load(const Module& module, std::string& version) {
  std::error_code error;
  const std::string stem =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path() /
      "peers" / module.file;
  if (!std::filesystem::exists(stem + ".so", error)) {
    return BadInput("not built; it needs %s, and the build target 'peers'",
                    module.needs);
  }
  std::ifstream note(stem + ".txt");
  std::getline(note, version);
  const std::set<std::string> features = absl::StrSplit(CpuFeatures(), ' ');
  for (std::string feature; note >> feature;) {
    if (!features.contains(feature)) {
      return BadInput("built for a CPU with %s, which this one lacks", feature);
    }
  }
  void* library = dlopen((stem + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = library ? dlsym(library, "BloomlabAddPeers") : nullptr;
  if (function == nullptr) return BadInput("%s", dlerror());
  return function;
}

}  // namespace

Peers LoadPeers() {
  Peers peers;
  for (const Module& module : kModules) {
    std::string& version = peers.versions[module.name];
    if (const auto loaded = Load(module, version); loaded.ok()) {
      peers.modules.push_back(
          reinterpret_cast<decltype(&BloomlabAddPeers)>(*loaded));
    } else {
      version = "absent: " + std::string(loaded.status().message());
    }
  }
  return peers;
}

}  // namespace bloomlab
