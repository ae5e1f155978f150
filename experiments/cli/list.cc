#include <iostream>

#include "absl/strings/str_join.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/run/suite.h"
#include "bloomlab/experiments/text/table.h"
#include "bloomlab/filters/filter_type.h"
#include "bloomlab/hashing/strategy.h"

namespace bloomlab {
namespace {

// In the form that --k takes.
std::string ValidKs(const FilterType& layout) {
  const int step = layout.parameter_step;
  if (step == layout.max_parameter) return std::to_string(step);
  if (step == 1) return absl::StrFormat("1..%d", layout.max_parameter);
  return absl::StrFormat("%d..%d:%d", step, layout.max_parameter, step);
}

absl::StatusOr<Exit> Run(const Arguments&) {
  Table hashes({"hash", "bits", "stable", "schemes", "what it is"});
  for (const Hash* hash : Hashes()) {
    hashes.AddRow({hash->name, std::to_string(hash->bits),
                   hash->stable ? "yes" : "no",
                   hash->gives_draws() ? SchemeName(Scheme::kSeeded) : "all",
                   hash->summary});
  }
  Table schemes({"scheme", "how a hash becomes draws"});
  for (const auto& info : Schemes()) schemes.AddRow({info.name, info.summary});
  Table layouts({"layout", "K", "what it is"});
  for (const FilterType* type : FilterTypes())
    layouts.AddRow({type->name, ValidKs(*type), type->summary});
  Table keys({"keys", "type", "what they are"});
  for (const KeyGenerator& generator : KeyGenerators()) {
    keys.AddRow({generator.name(), generator.has_strings() ? "text" : "u64",
                 generator.summary()});
  }
  keys.AddRow({"FILE or -", "either", "your own, one per line"});
  Table suites({"suite", "command", "what it shows"});
  for (const BuiltInSuite& suite : BuiltInSuites()) {
    suites.AddRow({std::string(suite.name), std::string(suite.command),
                   suite.description()});
  }
  for (const Table& table : {hashes, schemes, layouts, keys, suites})
    std::cout << table.ToText() << '\n';
  std::vector<std::string> targets;
  for (const Target& target : Targets()) targets.push_back(target.name);
  std::cout << "SIMD targets of this machine, best first: "
            << absl::StrJoin(targets, ", ")
            << "\nEvery hash works in every Bloom layout, under each of its "
               "schemes.\n";
  return Exit::kDone;
}

}  // namespace

Command ListCommand() {
  return {
      .name = "list",
      .summary =
          "Show the hashes, schemes, layouts, keys, suites and SIMD targets",
      .example = "bloomlab list",
      .run = Run};
}

}  // namespace bloomlab
