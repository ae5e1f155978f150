#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/run/plugins.h"

// One line per command, in the order of the help. Each names a function that
// the command's own file defines.
#define BLOOMLAB_COMMANDS(X) \
  X(ListCommand)             \
  X(PlanCommand)             \
  X(SweepCommand)            \
  X(ReproduceCommand)        \
  X(MergeCommand)            \
  X(BenchCommand)            \
  X(DiffCommand)             \
  X(CompareCommand)          \
  X(ReportCommand)           \
  X(FilterCommand)

namespace bloomlab {
namespace {

// Gives --plugin to a command, or to each of its subcommands.
Command WithPlugins(Command command) {
  for (Command& child : command.subcommands) child = WithPlugins(child);
  if (!command.run) return command;
  command.options.push_back({"--plugin", "FILE",
                             "Load a hash of your own from a shared library",
                             Option::kList});
  command.run =
      [run = command.run](const Arguments& arguments) -> absl::StatusOr<Exit> {
    for (const std::string& path : arguments.Texts("plugin")) {
      BLOOMLAB_RETURN_IF_ERROR(LoadPlugin(path));
    }
    return run(arguments);
  };
  return command;
}

}  // namespace

#define BLOOMLAB_DECLARE(function) Command function();
BLOOMLAB_COMMANDS(BLOOMLAB_DECLARE)

std::vector<Command> Commands() {
#define BLOOMLAB_CALL(function) WithPlugins(function()),
  return {BLOOMLAB_COMMANDS(BLOOMLAB_CALL)};
}

}  // namespace bloomlab
