#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_join.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/experiments/text/table.h"
#include "bloomlab/filters/bloom/theory.h"

namespace bloomlab {
namespace {

struct Answer {
  std::vector<Plan> plans;
  std::vector<std::string> refusals;  // Each once.
  const Layout* default_layout = nullptr;
};

absl::StatusOr<std::vector<const Layout*>> ParseLayouts(
    const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                            arguments.GetAll("layout"));
  std::vector<const Layout*> layouts;
  for (const std::string& name : names) {
    if (name == "all") return Layouts();
    BLOOMLAB_ASSIGN_OR_RETURN(layouts.emplace_back(), FindLayout(name));
  }
  return layouts.empty() ? Layouts() : layouts;
}

absl::StatusOr<Answer> PlanLayouts(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Goal goal, ParseGoal(arguments));
  if (arguments.Has("n") + arguments.Has("fpr") + HasMemoryFlag(arguments) <
      2) {
    return BadInput(
        "give two of --n, --fpr and a size (--m, --memory or --bits-per-key)");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Strategy strategy, ParseStrategy(arguments));
  std::optional<Strategy> counted;
  if (arguments.Has("hash") || arguments.Has("scheme") ||
      arguments.Has("hash-bits")) {
    counted = strategy;
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const auto layouts, ParseLayouts(arguments));

  Answer answer;
  for (const Layout* layout : layouts) {
    const absl::StatusOr<Plan> plan = MakePlan(*layout, goal, counted);
    const std::string refusal(plan.status().message());
    if (plan.ok()) {
      answer.plans.push_back(*plan);
    } else if (answer.refusals.empty() || answer.refusals.back() != refusal) {
      answer.refusals.push_back(refusal);
    }
  }
  if (answer.plans.empty()) {
    return BadInput("%s", absl::StrJoin(answer.refusals, "\n  "));
  }
  if (const auto plan = SizeInDefaultLayout(goal, strategy); plan.ok()) {
    answer.default_layout = plan->spec.type->AsBloom();
  }
  return answer;
}

void PrintJson(const Answer& answer) {
  nlohmann::ordered_json plans;
  for (const Plan& plan : answer.plans) {
    plans.push_back(PlanToJson(plan));
    plans.back()["default"] = plan.layout == answer.default_layout;
  }
  std::cout << plans.dump(2) << '\n';
}

void PrintTable(const Answer& answer) {
  Table table(
      {"layout", "N", "M (bits)", "memory", "M/N", "K", "F", "textbook F", ""});
  for (const Plan& plan : answer.plans) {
    const uint64_t num_bits = plan.geometry.num_bits();
    const auto bits = static_cast<double>(num_bits);
    table.AddRow(
        {plan.layout->name, FormatCount(plan.num_keys), FormatCount(num_bits),
         FormatBytes(bits / 8),
         absl::StrFormat("%.2f", bits / static_cast<double>(plan.num_keys)),
         std::to_string(plan.geometry.k), FormatFpr(plan.fpr),
         FormatFpr(TextbookFpr(num_bits, plan.num_keys, plan.geometry.k)),
         plan.layout == answer.default_layout ? "default" : ""});
  }
  std::cout << table.ToText();
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Answer answer, PlanLayouts(arguments));
  arguments.Has("json") ? PrintJson(answer) : PrintTable(answer);
  for (const std::string& refusal : answer.refusals) {
    std::cerr << "Left out: " << refusal << '\n';
  }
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
           {"--json", "", "Print an array with one object a layout",
            Option::kFlag}}),
      .run = Run};
}

}  // namespace bloomlab
