#include "bloomlab/hashing/target.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "bloomlab/hashing/internal/simd.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

size_t TableIndex([[maybe_unused]] int64_t target) {
#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
  return 0;  // A build for one target has tables of one entry.
#else
  hwy::ChosenTarget chosen;
  chosen.Update(target);
  return chosen.GetIndex();
#endif
}

}  // namespace

const std::vector<Target>& Targets() {
  static const std::vector<Target> targets = [] {
    std::vector<Target> found;
    for (int64_t rest = hwy::SupportedTargets() & HWY_TARGETS; rest != 0;
         rest &= rest - 1) {
      const int64_t best = rest & -rest;
      found.push_back({hwy::TargetName(best), TableIndex(best)});
    }
    return found;
  }();
  return targets;
}

absl::StatusOr<const Target*> FindTarget(std::string_view name) {
  if (name.empty()) return &Targets().front();
  std::vector<std::string> known;
  for (const Target& target : Targets()) {
    if (absl::EqualsIgnoreCase(target.name, {name.data(), name.size()})) {
      return &target;
    }
    known.push_back(target.name);
  }
  return BadInput(
      "this CPU and build have no SIMD target '%s'. Choose from: %s", name,
      absl::StrJoin(known, ", "));
}

}  // namespace bloomlab
