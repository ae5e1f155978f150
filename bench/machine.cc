#include "bloomlab/bench/machine.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "bloomlab/bench/build_info.h"
#include "nlohmann/json.hpp"
#include "xxhash.h"

namespace bloomlab {
namespace {

std::string FirstLine(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

// Empty if /proc/cpuinfo has no such field.
std::string CpuField(const std::string& name) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name + "\t")) continue;
    return std::string(
        absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
  }
  return "";
}

// Virtual machines give one name to several generations; the numbers differ.
std::string CpuName() {
  const std::string name = CpuField("model name");
  if (name.empty()) {
    return absl::StrCat("implementer ", CpuField("CPU implementer"), ", part ",
                        CpuField("CPU part"));
  }
  return absl::StrCat(name, " (family ", CpuField("cpu family"), ", model ",
                      CpuField("model"), ")");
}

// The kernel's policy: "always", "madvise" or "never".
std::string HugePages() {
  const std::string choices =
      FirstLine("/sys/kernel/mm/transparent_hugepage/enabled");
  const size_t open = choices.find('[');
  if (open == std::string::npos) return "never";
  return choices.substr(open + 1, choices.find(']') - open - 1);
}

std::string SystemName() {
  utsname names = {};
  uname(&names);
  return absl::StrCat(names.sysname, " ", names.release, " ", names.machine);
}

uint64_t MemoryBytes() {
  return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

}  // namespace

nlohmann::json DescribeMachine(const Target& target) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  nlohmann::json caches = nlohmann::json::array();
  for (const benchmark::CPUInfo::CacheInfo& cache : cpu.caches) {
    caches.push_back(
        {{"level", cache.level}, {"type", cache.type}, {"bytes", cache.size}});
  }
  nlohmann::json libraries = nlohmann::json::parse(kBuildInfo.libraries_json);
  libraries["xxhash"] = absl::StrCat(XXH_VERSION_MAJOR, ".", XXH_VERSION_MINOR,
                                     ".", XXH_VERSION_RELEASE);
  return {{"cpu", CpuName()},
          {"num_cpus", cpu.num_cpus},
          {"caches", caches},
          {"memory_bytes", MemoryBytes()},
          {"page_bytes", sysconf(_SC_PAGESIZE)},
          {"huge_pages", HugePages()},
          {"system", SystemName()},
          {"target", target.name},
          {"compiler", kBuildInfo.compiler},
          {"flags", kBuildInfo.flags},
          {"libraries", libraries},
          {"version", kBuildInfo.version},
          {"commit", kBuildInfo.commit}};
}

std::string CpuFeatures() { return CpuField("flags") + CpuField("Features"); }

uint64_t MemoryLimitBytes() {
  uint64_t bytes = MemoryBytes();
  if (uint64_t group = 0;
      absl::SimpleAtoi(FirstLine("/sys/fs/cgroup/memory.max"), &group)) {
    bytes = std::min(bytes, group);
  }
  if (rlimit own = {}; getrlimit(RLIMIT_AS, &own) == 0) {
    bytes = std::min<uint64_t>(bytes, own.rlim_cur);
  }
  return bytes;
}

}  // namespace bloomlab
