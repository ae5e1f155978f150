#include <string>
#include <vector>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/run/python.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::vector<std::string>& folders = arguments.Texts("DIR");
  const std::string style = arguments.Text("style", "screen");
  if (style != "screen" && style != "paper") {
    return UnknownName("style", style, {"screen", "paper"});
  }
  std::vector<std::string> command = {
      "report", "--style=" + style,
      "--out=" + arguments.Text("out", folders.front()), "--"};
  command.insert(command.end(), folders.begin(), folders.end());
  return ExecPython(command);
}

}  // namespace

Command ReportCommand() {
  return {.name = "report",
          .summary = "Draw the figures of runs, and write report.html",
          .example =
              "bloomlab report runs/demo\n"
              "bloomlab report runs/a runs/b --style paper --out paper/bloom",
          .options = {{"DIR", "", "Folders written by sweep, bench or compare",
                       Option::kList, /*required=*/true},
                      {"--style", "STYLE",
                       "screen (default), or paper for a column's width"},
                      {"--out", "DIR",
                       "Where to write (default: the first run's folder)"}},
          .run = Run};
}

}  // namespace bloomlab
