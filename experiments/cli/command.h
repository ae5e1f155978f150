// A command of the `bloomlab` program is one file that describes it, and one
// line in commands.cc:
//
//   Command PlanCommand() {
//     return {.name = "plan",
//             .summary = "Size a filter",
//             .example = "bloomlab plan --n 1M --fpr 1%",
//             .options = {{"--n", "N", "Number of keys"},
//                         {"--json", "", "Print JSON", Option::kFlag}},
//             .run = Run};
//   }
//
// Results go to standard output, and progress to standard error.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/settings.h"

namespace bloomlab {

// The exit status. An error is printed and gives kBadInput.
enum class Exit : uint8_t { kDone = 0, kCheckFailed = 1, kBadInput = 2 };

// The options that were given, under their keys: "fpr", "FILE".
struct Arguments : Settings {
  std::vector<std::string> command_line;  // "bloomlab", then every argument.
};

struct Command {
  std::string name;
  std::string summary;  // One line.
  std::string example;  // One or more lines.
  std::vector<Option> options = {};
  std::function<absl::StatusOr<Exit>(const Arguments&)> run = {};
  std::vector<Command> subcommands = {};  // In place of options and run.
};

// Every command, in the order of the help.
std::vector<Command> Commands();

}  // namespace bloomlab
