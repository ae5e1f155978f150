// Turns the descriptions of the commands into a command line, and every way of
// ending into a message and an exit status.

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/run/run_folder.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// CLI11 would wrap a footer, and a wrapped command cannot be pasted.
class HelpWithExample : public CLI::Formatter {
 public:
  explicit HelpWithExample(const std::string& example)
      : example_(absl::StrReplaceAll(example, {{"\n", "\n  "}})) {}

  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    return CLI::Formatter::make_help(app, std::move(name), mode) +
           "\nExample:\n  " + example_ + "\n";
  }

 private:
  std::string example_;
};

void Declare(const Option& option, CLI::App& app) {
  if (option.kind == Option::kFlag) {
    app.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* const declared =
      app.add_option(option.name)->description(option.help);
  declared->type_name(option.value)->required(option.required);
  if (option.kind != Option::kList) return;
  declared->take_all();
  if (!option.name.starts_with('-')) {
    declared->expected(1, -1)->allow_extra_args();
  }
}

void Declare(const Command& command, CLI::App& app) {
  app.allow_extras();  // So that CheckExtras can name the nearest option.
  app.formatter(std::make_shared<HelpWithExample>(command.example));
  for (const Option& option : command.options) Declare(option, app);
  if (!command.subcommands.empty()) app.require_subcommand(0, 1);
  for (const Command& child : command.subcommands) {
    Declare(child, *app.add_subcommand(child.name, child.summary));
  }
}

absl::Status CheckExtras(const Command& command, const CLI::App& app) {
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    std::vector<std::string> known;
    if (extra.starts_with("--")) {
      for (const Option& option : command.options) {
        if (option.name.starts_with('-')) known.push_back(option.name);
      }
      known.emplace_back("--help");
      return UnknownName("option", extra.substr(0, extra.find('=')), known);
    }
    for (const Command& child : command.subcommands) {
      known.push_back(child.name);
    }
    if (!known.empty()) return UnknownName("command", extra, known);
    return BadInput("unexpected argument '%s'; a list has commas and no spaces",
                    extra);
  }
  return absl::OkStatus();
}

// Runs the innermost command that was named, unless parsing failed. A misspelt
// name is reported first, being the likely cause of any other failure.
absl::StatusOr<Exit> Dispatch(const Command& command, const CLI::App& app,
                              const absl::Status& parsed, Arguments arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckExtras(command, app));
  for (const Command& child : command.subcommands) {
    if (const CLI::App& named = *app.get_subcommand(child.name);
        named.parsed()) {
      return Dispatch(child, named, parsed, std::move(arguments));
    }
  }
  BLOOMLAB_RETURN_IF_ERROR(parsed);
  if (!command.run) {
    std::cerr << app.help();
    return Exit::kBadInput;
  }
  for (const Option& option : command.options) {
    const CLI::Option& given = *app.get_option(option.name);
    if (given.count() > 0) arguments.values[option.key()] = given.results();
  }
  return command.run(arguments);
}

absl::StatusOr<Exit> Run(int argc, char** argv) {
  const Command program = {
      .name = "bloomlab",
      .summary = "Measure, compare and build Bloom filters.",
      .example =
          "bloomlab plan --n 1M --fpr 1%\n"
          "bloomlab sweep demo --out runs/demo\n"
          "bloomlab report runs/demo",
      .subcommands = Commands()};
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", "bloomlab " + Version());
  Declare(program, app);

  absl::Status parsed;
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Exit::kDone;
  } catch (const CLI::ParseError& error) {
    parsed = BadInput("%s (see --help)", error.what());
  }
  Arguments arguments;
  arguments.command_line.assign(argv, argv + argc);
  arguments.command_line.front() = program.name;
  return Dispatch(program, app, parsed, std::move(arguments));
}

// An exception that escapes, on any thread, means that memory or threads ran
// out. Files are written so that stopping at any point loses nothing.
[[noreturn]] void OnUncaughtException() {
  try {
    if (std::current_exception()) throw;
    std::fputs("bloomlab: out of memory or threads\n", stderr);
  } catch (const std::bad_alloc&) {
    std::fputs("bloomlab: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bloomlab: %s\n", error.what());
  }
  std::_Exit(static_cast<int>(Exit::kBadInput));
}

// Dies of the signal, so that a calling script stops too.
void OnInterrupt(int signal) {
  std::signal(SIGPIPE, SIG_IGN);
  constexpr char kMessage[] = "\nbloomlab: interrupted\n";
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, kMessage, sizeof(kMessage) - 1);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A file opened later would get a closed descriptor's number, and with it our
// messages. Input and output get the wrong mode, so that using them still
// fails.
void ReserveStandardDescriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) != -1) continue;
    open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

}  // namespace
}  // namespace bloomlab

int main(int argc, char** argv) {
  bloomlab::ReserveStandardDescriptors();
  std::set_terminate(bloomlab::OnUncaughtException);
  std::signal(SIGINT, bloomlab::OnInterrupt);
  std::signal(SIGPIPE, SIG_DFL);  // A closed pipe ends the program silently.
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is an error of write().

  absl::StatusOr<bloomlab::Exit> exit = bloomlab::Run(argc, argv);
  if (exit.ok() &&
      (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout))) {
    exit = bloomlab::BadInput("cannot write to standard output");
  }
  if (!exit.ok()) std::cerr << "bloomlab: " << exit.status().message() << '\n';
  return static_cast<int>(exit.value_or(bloomlab::Exit::kBadInput));
}
