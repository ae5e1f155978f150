// Runs the commands of the Python package in analysis/.
//
//   return ExecPython({"report", "runs/first"});
//
// The interpreter is $BLOOMLAB_PYTHON, which an installed wheel sets, or else
// the one found when the build was configured. No shell sees the arguments.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace bloomlab {

// Replaces this process with the command, whose exit status becomes ours.
// Returns only if Python cannot be started.
absl::Status ExecPython(const std::vector<std::string>& arguments);

// Runs the command and waits for it. It inherits our open descriptors, except
// standard error: what it writes there is the message if it fails.
absl::Status RunPython(const std::vector<std::string>& arguments);

}  // namespace bloomlab
