// Facts about the build. cmake/WriteBuildInfo.cmake defines them in one small
// file, which is all that a new commit recompiles.

#pragma once

namespace bloomlab {

struct BuildInfo {
  const char* version;
  const char* compiler;
  const char* flags;
  const char* libraries_json;  // An object from names to versions.
  const char* commit;  // Ends in "-dirty" after an edit; or is "unknown".
};

extern const BuildInfo kBuildInfo;

}  // namespace bloomlab
