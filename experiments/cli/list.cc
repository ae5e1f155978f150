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

Table HashTable() {
  Table table({"hash", "bits", "stable", "schemes", "what it is"});
  for (const Hash* hash : Hashes()) {
    table.AddRow({hash->name, std::to_string(hash->bits),
                  hash->stable ? "yes" : "no",
                  hash->gives_draws() ? SchemeName(Scheme::kSeeded) : "all",
                  hash->summary});
  }
  return table;
}

Table SchemeTable() {
  Table table({"scheme", "how a hash becomes draws"});
  for (const SchemeInfo& info : Schemes()) {
    table.AddRow({info.name, info.summary});
  }
  return table;
}

// In the form that --k takes.
std::string ValidKs(const FilterType& layout) {
  const int step = layout.parameter_step;
  if (step == layout.max_parameter) return std::to_string(step);
  if (step == 1) return absl::StrFormat("1..%d", layout.max_parameter);
  return absl::StrFormat("%d..%d:%d", step, layout.max_parameter, step);
}

Table LayoutTable() {
  Table table({"layout", "K", "what it is"});
  for (const FilterType* layout : FilterTypes()) {
    table.AddRow({layout->name, ValidKs(*layout), layout->summary});
  }
  return table;
}

Table KeyTable() {
  Table table({"keys", "type", "what they are"});
  for (const KeyGenerator& generator : KeyGenerators()) {
    table.AddRow({generator.name(), generator.has_strings() ? "text" : "u64",
                  generator.summary()});
  }
  table.AddRow({"FILE or -", "either", "your own, one per line"});
  return table;
}

Table SuiteTable() {
  Table table({"suite", "command", "what it shows"});
  for (const BuiltInSuite& suite : BuiltInSuites()) {
    table.AddRow({std::string(suite.name), std::string(suite.command),
                  suite.description()});
  }
  return table;
}

absl::StatusOr<Exit> Run(const Arguments&) {
  for (const Table& table :
       {HashTable(), SchemeTable(), LayoutTable(), KeyTable(), SuiteTable()}) {
    std::cout << table.ToText() << '\n';
  }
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
