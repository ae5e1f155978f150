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

// What this process may use: the least of the machine's memory, its control
// group's limit and its own.
uint64_t MemoryLimitBytes();

}  // namespace bloomlab
