// A suite: one or more grids, from a TOML file, a built-in name or flags.
//
//   description = "F against K"
//   n = "100k"                   # Holds for every grid that does not set it.
//
//   [[grid]]
//   name = "f-vs-k"
//   bits-per-key = [6, 8, 10]
//   k = "1..12"
//
// The keys are the command's options, and a flag overrides its key in every
// grid. The built-in suites are the files in suites/<command>/.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/settings.h"

namespace bloomlab {

struct Suite {
  std::string name;  // Empty for flags alone.
  std::string description;
  std::vector<Settings> grids;  // At least one. Each may have a "name".
};

struct BuiltInSuite {
  std::string_view command;  // "sweep" or "bench".
  std::string_view name;
  std::string_view toml;

  std::string description() const;
};

const std::vector<BuiltInSuite>& BuiltInSuites();

// The suite that arguments.Text("SUITE") names, or one grid if there is none,
// with those arguments that are among `keys` laid over it. A file may use only
// `keys`; its key files are found relative to itself.
absl::StatusOr<Suite> LoadSuite(std::string_view command,
                                const Settings& arguments,
                                const std::vector<Option>& keys);

// {"suite", "description", "grids"}, for the `run` of a manifest, and back.
nlohmann::json SuiteToJson(const Suite& suite);
absl::StatusOr<Suite> SuiteFromJson(const nlohmann::json& run);

}  // namespace bloomlab
