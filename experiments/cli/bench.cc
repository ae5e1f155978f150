#include <iostream>

#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/run/suite.h"
#include "bloomlab/experiments/speed/axes.h"
#include "bloomlab/experiments/speed/run.h"

namespace bloomlab {
namespace {

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Suite suite,
                            LoadSuite("bench", arguments, BenchOptions()));
  BLOOMLAB_ASSIGN_OR_RETURN(
      const std::string summary,
      RunBench(suite, arguments.Text("out"), arguments.command_line));
  std::cout << summary;
  return Exit::kDone;
}

}  // namespace

Command BenchCommand() {
  std::vector<Option> options = {
      {"SUITE", "", "quick, hashes, layouts, peers, or a TOML file"},
      {"--out", "DIR", "The folder for the results", Option::kValue, true}};
  for (const Option& option : BenchOptions()) options.push_back(option);
  return {.name = "bench",
          .summary = "Time hashes, layouts and filters, or race the peers",
          .example =
              "bloomlab bench quick --out runs/quick\n"
              "bloomlab bench --layout all --m 24KiB,12MiB --bits-per-key 12 "
              "--out runs/layouts\n"
              "bloomlab bench peers --case 1pct --keys random --m 600KiB --out "
              "runs/peers",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
