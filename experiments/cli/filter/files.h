// Filter files as the `filter` commands name them: "-" is standard input or
// output, and --out replaces a file only with --force.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/cli/command.h"
#include "bloomlab/filters/filter_file.h"
#include "bloomlab/filters/sizing.h"

namespace bloomlab {

struct NotedFilter {
  Filter filter;
  FilterNotes notes;

  // At the N that the filter was sized for, or else the N that its bits imply.
  Plan ToPlan() const;
  // Whether the bits show more keys than it was sized for, beyond chance.
  bool Overfull() const;
};

// "text", "u64" or "unknown", as --key-type has them.
std::string_view KeyKindName(KeyKind kind);

absl::StatusOr<NotedFilter> LoadNamedFilter(const std::string& name);
absl::StatusOr<Filter> ImportNamedParquet(const std::string& name);

// The same options, and then --out and --force.
std::vector<Option> WithOutputOptions(std::vector<Option> options);

// To be called before the work, so that a refusal comes at once. Not even
// --force lets the output take the place of `source`.
absl::Status CheckOutput(const Arguments& arguments,
                         const std::string& source = {});

// Also says on standard error what was written.
absl::Status SaveOutput(const Arguments& arguments, const NotedFilter& noted);
absl::Status WriteOutput(const Arguments& arguments, std::string_view bytes);

// The subcommands of `filter` that read keys.
Command FilterBuildCommand();
Command FilterQueryCommand();

}  // namespace bloomlab
