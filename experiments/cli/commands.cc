#include "bloomlab/experiments/cli/command.h"

// One line a command, in the order of the help. Each names a function that the
// command's own file defines.
// clang-format off
#define BLOOMLAB_COMMANDS(X) \
  /* Sizing */ \
  /* Experiments */ \
  /* Benchmarks */ \
  /* Choosing a hash */ \
  /* Reports */ \
  /* Filter files */ \
  /* End */
// clang-format on

namespace bloomlab {

#define BLOOMLAB_DECLARE(function) Command function();
BLOOMLAB_COMMANDS(BLOOMLAB_DECLARE)

std::vector<Command> Commands() {
#define BLOOMLAB_CALL(function) function(),
  return {BLOOMLAB_COMMANDS(BLOOMLAB_CALL)};
}

}  // namespace bloomlab
