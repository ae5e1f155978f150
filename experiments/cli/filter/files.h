// Filter files as the `filter` commands name them: "-" is standard input or
// output, and --out replaces a file only with --force.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/filters/filter_file.h"

namespace bloomlab {

struct NotedFilter {
  Filter filter;
  FilterNotes notes;

  // At the N that the filter was sized for, or else the N that its bits imply.
  Sizing ToSizing() const;
  // The F of its bits.
  double Fpr() const;
  // The same unless it is overfull, and then 0. Its hash may give it a higher F
  // than planned, which is not the doing of keys added later.
  double ExcusedFpr() const;
  // Whether the bits show more keys than it was sized for, beyond chance.
  bool Overfull() const;
};

absl::StatusOr<NotedFilter> LoadNamedFilter(const std::string& name);
absl::StatusOr<Filter> ImportNamedParquet(const std::string& name);

// Of the size flags, --layout, --hash and the like. Without --n, the filter is
// sized for `default_keys`.
absl::StatusOr<FilterOptions> ParseFilterOptions(const Arguments& arguments,
                                                 uint64_t default_keys);

// The same options, and then --out and --force.
std::vector<Option> WithOutputOptions(std::vector<Option> options);

// To be called before the work, so that a refusal comes at once. Not even
// --force lets the output take the place of `source`.
absl::Status CheckOutput(const Arguments& arguments,
                         const std::string& source = {});

Option MaxFprOption();
absl::StatusOr<std::optional<double>> ParseMaxFpr(const Arguments& arguments);

// Refuses an F above --max-fpr or, without that, far above the target's if
// there is one. `advice` is a sentence on how to lower it.
absl::Status CheckFpr(double fpr, const std::optional<Sizing>& target,
                      std::optional<double> max_fpr, const std::string& advice);

// Also says on standard error what was written, with `fpr` as its F.
absl::Status SaveOutput(const Arguments& arguments, const NotedFilter& noted,
                        double fpr);
absl::Status SaveAs(const std::string& out, IfExists if_exists,
                    const NotedFilter& noted, double fpr);
absl::Status WriteOutput(const Arguments& arguments, std::string_view bytes);

// The subcommands of `filter` that read keys.
Command FilterBuildCommand();
Command FilterQueryCommand();
Command FilterAddCommand();
Command FilterDedupCommand();

}  // namespace bloomlab
