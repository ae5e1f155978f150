#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/experiments/run/grid.h"
#include "bloomlab/experiments/text/table.h"

namespace bloomlab {
namespace {

using nlohmann::ordered_json;

std::string TableOf(const ordered_json& plans) {
  Table table(
      {"layout", "N", "M (bits)", "memory", "M/N", "K", "F", "textbook F", ""});
  for (const ordered_json& plan : plans) {
    table.AddRow(
        {plan["layout"], FormatCount(plan["n"]), FormatCount(plan["m"]),
         FormatBytes(plan["m"].get<double>() / 8),
         absl::StrFormat("%.2f", plan["bits_per_key"].get<double>()),
         plan["k"].dump(), FormatFpr(plan["fpr"]),
         plan["fpr_textbook"].is_null() ? "" : FormatFpr(plan["fpr_textbook"]),
         plan["default"] ? "default" : ""});
  }
  return table.ToText();
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Goal goal, ParseGoal(arguments));
  if (arguments.Has("n") + arguments.Has("fpr") + HasMemoryFlag(arguments) <
      2) {
    return BadInput(
        "give two of --n, --fpr and a size (--m, --memory or --bits-per-key)");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Strategy strategy, ParseStrategy(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto types, LayoutAxis(arguments, "all"));
  const bool ideal = !arguments.Has("hash") && !arguments.Has("scheme") &&
                     !arguments.Has("hash-bits");
  const absl::StatusOr<Sizing> by_default = SizeInDefaultLayout(goal, strategy);

  ordered_json plans;
  std::vector<std::string> refusals;
  for (const FilterType* type : types) {
    const absl::StatusOr<Sizing> sizing =
        type->Size(goal, ideal ? Strategy() : strategy);
    if (sizing.ok()) {
      plans.emplace_back(PlanToJson(*sizing))["default"] =
          by_default.ok() && by_default->spec.type == type;
    } else if (!std::ranges::contains(refusals, sizing.status().message())) {
      refusals.emplace_back(sizing.status().message());
    }
  }
  if (plans.empty()) return BadInput("%s", absl::StrJoin(refusals, "\n  "));
  std::cout << (arguments.Has("json") ? plans.dump(2) + '\n' : TableOf(plans));
  for (const std::string& refusal : refusals)
    std::cerr << "Left out: " << refusal << '\n';
  return Exit::kDone;
}

}  // namespace

Command PlanCommand() {
  return {
      .name = "plan",
      .summary = "Size a filter in every layout, from two of N, F and memory",
      .example =
          "bloomlab plan --n 100M --fpr 0.1%\n"
          "bloomlab plan --memory 256MB --fpr 1% --hash crc32 --json",
      .options = SizeOptionsAnd(
          {{"--layout", "NAMES", "Layouts (default: all)", Option::kList},
           {"--hash", "NAME",
            "Add the floor of this hash's width to F (default: ideal hashing)"},
           {"--scheme", "NAME", "Add the floor of this scheme to F"},
           {"--hash-bits", "B", "Keep only the low B bits of the hash"},
           {"--json", "", "Print an array with one object per layout",
            Option::kFlag}}),
      .run = Run};
}

}  // namespace bloomlab
