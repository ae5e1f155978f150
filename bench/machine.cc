#include "bloomlab/bench/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "bloomlab/bench/build_info.h"
#include "nlohmann/json.hpp"
#include "xxhash.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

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
  std::string choices;
  std::getline(std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled"),
               choices);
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

// A limit of 0 stands for none.
void Lower(uint64_t& value, uint64_t limit) {
  if (limit > 0) value = std::min(value, limit);
}

// Slurm enforces these only if it is set up with control groups.
void ApplySlurmJob(Allowance& allowance) {
  const auto variable = [](const char* name) {
    const char* text = std::getenv(name);
    uint64_t value = 0;
    return text != nullptr && absl::SimpleAtoi(text, &value) ? value : 0;
  };
  const uint64_t task_cpus = variable("SLURM_CPUS_PER_TASK");
  const uint64_t node_cpus = variable("SLURM_CPUS_ON_NODE");
  Lower(allowance.cores, task_cpus);
  Lower(allowance.cores, node_cpus);
  Lower(allowance.memory_bytes, variable("SLURM_MEM_PER_NODE") << 20);
  Lower(allowance.memory_bytes,
        variable("SLURM_MEM_PER_CPU") * std::max(task_cpus, node_cpus) << 20);
}

// Each version has files of its own. "max" and "-1" set no limit.
void ApplyControlGroup(const fs::path& folder, Allowance& allowance) {
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    uint64_t bytes = 0;
    std::ifstream(folder / file) >> bytes;
    Lower(allowance.memory_bytes, bytes);
  }
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(folder / "cpu.max") >> quota >> period;
  std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
  std::ifstream(folder / "cpu.cfs_period_us") >> period;
  if (quota > 0 && period > 0)
    Lower(allowance.cores, (quota + period - 1) / period);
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

Allowance ReadAllowance(const std::string& root) {
  Allowance allowance = {std::thread::hardware_concurrency(), MemoryBytes()};
  if (cpu_set_t cpus; sched_getaffinity(0, sizeof(cpus), &cpus) == 0) {
    allowance.cores = CPU_COUNT(&cpus);
  }
  if (rlimit own = {}; getrlimit(RLIMIT_AS, &own) == 0) {
    Lower(allowance.memory_bytes, own.rlim_cur);
  }
  ApplySlurmJob(allowance);
  // Lines are "0::/path" in cgroup v2, and "4:cpu,cpuacct:/path" in v1.
  std::ifstream groups(fs::path(root) / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') &&
       std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    fs::path folder = fs::path(root) / "sys/fs/cgroup" / controllers;
    ApplyControlGroup(folder, allowance);
    for (const fs::path& child : fs::path(path).relative_path()) {
      ApplyControlGroup(folder /= child, allowance);
    }
  }
  return allowance;
}

}  // namespace bloomlab
