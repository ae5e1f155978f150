// The machine and the build, as a run's manifest records them.

#pragma once

#include <cstdint>
#include <string>

#include "bloomlab/hashing/target.h"
#include "nlohmann/json_fwd.hpp"

namespace bloomlab {

// An object of `cpu`, `num_cpus`, `caches` (each with `level`, `type` and
// `bytes`), `memory_bytes`, `page_bytes`, `huge_pages`, `system`, `target`,
// `compiler`, `flags`, `libraries` (name to version), `version` and `commit`.
nlohmann::json DescribeMachine(const Target& target);

// As /proc/cpuinfo lists them, with spaces between.
std::string CpuFeatures();

// What this process may use: the least that the machine, its CPU affinity, its
// own limits, its Slurm job, and its control groups and their parents allow.
struct Allowance {
  uint64_t cores;  // A CPU quota is rounded up.
  uint64_t memory_bytes;
};

// Control groups are looked up under `root`, which only a test changes.
Allowance ReadAllowance(const std::string& root = "/");

inline uint64_t MemoryLimitBytes() { return ReadAllowance().memory_bytes; }

}  // namespace bloomlab
