#include <iostream>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/diff/run_diff.h"
#include "bloomlab/experiments/text/numbers.h"

namespace bloomlab {
namespace {

// A bare 5 would be 500%, and let every slowdown pass.
absl::StatusOr<double> ParseThreshold(std::string_view text) {
  BLOOMLAB_ASSIGN_OR_RETURN(const double share, ParseFraction(text));
  if (share < 1 || text.ends_with('%')) return share;
  return BadInput("'%s' is ambiguous; write a percentage, such as 5%%", text);
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<double> threshold,
                            arguments.Get("threshold", ParseThreshold));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const RunDiff diff,
      DiffRuns(arguments.Text("BASE"), arguments.Text("NEW"),
               threshold.value_or(0.05)));
  std::cout << diff.markdown;
  return diff.got_worse ? Exit::kCheckFailed : Exit::kDone;
}

}  // namespace

Command DiffCommand() {
  return {
      .name = "diff",
      .summary =
          "Compare two runs; exit 1 if the new one is slower or has a worse F",
      .example = "bloomlab diff runs/main runs/branch --threshold 10%",
      .options = {{"BASE", "", "The folder of a run", Option::kValue, true},
                  {"NEW", "", "A later run of the same suite", Option::kValue,
                   true},
                  {"--threshold", "SHARE",
                   "The slowdown that is tolerated (default: 5%)"}},
      .run = Run};
}

}  // namespace bloomlab
