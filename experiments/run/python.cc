#include "bloomlab/experiments/run/python.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "bloomlab/experiments/run/files.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// A build tree runs the package from its sources; a wheel's Python has it.
constexpr char kStart[] =
    "import sys\n"
    "if sources := sys.argv.pop(1): sys.path.insert(0, sources)\n"
    "from bloomlab.cli import main\n"
    "main()";

const char* Interpreter() {
  const char* chosen = std::getenv("BLOOMLAB_PYTHON");
  return chosen != nullptr ? chosen : BLOOMLAB_PYTHON_PATH;
}

// Points into `arguments`. -P keeps the user's folder off the import path.
std::vector<char*> CommandLine(const std::vector<std::string>& arguments) {
  std::vector<char*> words;
  for (const char* word :
       {Interpreter(), "-P", "-c", kStart, BLOOMLAB_PYTHON_SOURCES}) {
    words.push_back(const_cast<char*>(word));
  }
  for (const std::string& word : arguments) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  return words;
}

absl::Status CannotStart(int error) {
  return BadInput(
      "cannot start '%s': %s; set BLOOMLAB_PYTHON to Python 3.11 or later",
      Interpreter(), std::strerror(error));
}

}  // namespace

absl::Status ExecPython(const std::vector<std::string>& arguments) {
  std::fflush(nullptr);
  execvp(Interpreter(), CommandLine(arguments).data());
  return CannotStart(errno);
}

absl::Status RunPython(const std::vector<std::string>& arguments) {
  const File errors(std::tmpfile());
  if (!errors) return FileError("make", "a temporary file");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()),
                                   STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, Interpreter(), &actions, nullptr,
                                 CommandLine(arguments).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return CannotStart(error);
  int status = -1;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return absl::OkStatus();
  std::string message(8192, '\0');
  std::rewind(errors.get());
  message.resize(std::fread(message.data(), 1, message.size(), errors.get()));
  if (message.empty()) return BadInput("Python was stopped before the end");
  return absl::InvalidArgumentError(
      absl::StripPrefix(absl::StripAsciiWhitespace(message), "bloomlab: "));
}

}  // namespace bloomlab
