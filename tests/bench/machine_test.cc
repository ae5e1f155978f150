// The limits of control groups, on copies of their files.

#include "bloomlab/bench/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

Allowance AllowanceUnder(const std::string& groups,
                         const std::map<std::string, std::string>& files) {
  const fs::path root =
      fs::path(testing::TempDir()) / ("cgroup-" + std::to_string(getpid()));
  const auto write = [](const fs::path& path, const std::string& text) {
    fs::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files)
    write(root / "sys/fs/cgroup" / name, text);
  const Allowance allowance = ReadAllowance(root);
  fs::remove_all(root);
  return allowance;
}

TEST(Allowance, AParentLimitsANestedGroupInVersion2) {
  const Allowance allowance =
      AllowanceUnder("0::/job/step", {{"job/memory.max", "5000"},
                                      {"job/cpu.max", "50000 100000"},
                                      {"job/step/memory.max", "max"},
                                      {"job/step/cpu.max", "max 100000"},
                                      {"other/memory.max", "1000"}});
  EXPECT_EQ(allowance.memory_bytes, 5000U);
  EXPECT_EQ(allowance.cores, 1U);
}

TEST(Allowance, EachControllerHasItsOwnPathInVersion1) {
  // As in a container, the CPU group is mounted at the root.
  const Allowance allowance =
      AllowanceUnder("5:memory:/job\n4:cpu,cpuacct:/docker/abc\n0::/",
                     {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                      {"memory/job/memory.limit_in_bytes", "7000"},
                      {"cpu,cpuacct/cpu.cfs_quota_us", "100000"},
                      {"cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(allowance.memory_bytes, 7000U);
  EXPECT_EQ(allowance.cores, 1U);
}

TEST(Allowance, AGroupWithoutLimitsChangesNothing) {
  const Allowance free = AllowanceUnder("", {});
  const Allowance allowance =
      AllowanceUnder("1:cpu:/\n0::/", {{"memory.max", "max"},
                                       {"cpu/cpu.cfs_quota_us", "-1"},
                                       {"cpu/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(allowance.memory_bytes, free.memory_bytes);
  EXPECT_EQ(allowance.cores, free.cores);
}

}  // namespace
}  // namespace bloomlab
