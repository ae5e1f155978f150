#include "bloomlab/experiments/cli/filter/files.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "bloomlab/filters/parquet.h"

namespace bloomlab {
namespace {

IfExists IfOutputExists(const Arguments& arguments) {
  return arguments.Has("force") ? IfExists::kReplace : IfExists::kFail;
}

template <class Reader>
absl::StatusOr<Filter> ReadNamed(const std::string& name, Reader read) {
  std::ifstream file;
  if (name != "-") {
    BLOOMLAB_ASSIGN_OR_RETURN(file, OpenForReading(name));
  }
  absl::StatusOr<Filter> filter = read(name == "-" ? std::cin : file);
  if (filter.ok()) return filter;
  return WithContext(name == "-" ? "standard input" : name, filter.status());
}

}  // namespace

Plan NotedFilter::ToPlan() const {
  uint64_t num_keys = notes.num_keys;
  if (num_keys == 0) {
    num_keys = static_cast<uint64_t>(std::min(
        std::round(filter.EstimatedCount()), static_cast<double>(kMaxKeys)));
  }
  return {&filter.layout(), filter.geometry(), num_keys,
          filter.layout().PromisedFpr(filter.spec(), num_keys)};
}

bool NotedFilter::Overfull() const {
  // Past F = 1/2, too few bits are clear to count the keys by.
  if (notes.num_keys == 0 || ToPlan().fpr > 0.5) return false;
  const auto planned = static_cast<double>(notes.num_keys);
  return filter.EstimatedCount() > 1.01 * planned + 4 * std::sqrt(planned);
}

std::string_view KeyKindName(KeyKind kind) {
  if (kind == KeyKind::kUnknown) return "unknown";
  return kind == KeyKind::kStrings ? "text" : "u64";
}

absl::StatusOr<NotedFilter> LoadNamedFilter(const std::string& name) {
  FilterNotes notes;
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter,
                            ReadNamed(name, [&](std::istream& in) {
                              return ReadFilter(in, &notes);
                            }));
  return NotedFilter{std::move(filter), notes};
}

absl::StatusOr<Filter> ImportNamedParquet(const std::string& name) {
  return ReadNamed(name, ImportParquet);
}

std::vector<Option> WithOutputOptions(std::vector<Option> options) {
  options.push_back({"--out", "FILE", "Where to write; - is standard output",
                     Option::kValue, /*required=*/true});
  options.push_back(
      {"--force", "", "Replace the output if it exists", Option::kFlag});
  return options;
}

absl::Status CheckOutput(const Arguments& arguments,
                         const std::string& source) {
  const std::string out = arguments.Text("out");
  if (out == "-") {
    if (isatty(STDOUT_FILENO) == 0) return absl::OkStatus();
    return BadInput("a filter is binary; send it to a file or a pipe");
  }
  if (std::error_code ignored;
      std::filesystem::equivalent(out, source, ignored)) {
    return BadInput("%s is the input; name another output", out);
  }
  absl::Status status = CheckWritable(out, IfOutputExists(arguments));
  if (!absl::IsAlreadyExists(status)) return status;
  return BadInput("%s; add --force to replace it", status.message());
}

absl::Status SaveOutput(const Arguments& arguments, const NotedFilter& noted) {
  const Filter& filter = noted.filter;
  const std::string out = arguments.Text("out");
  BLOOMLAB_RETURN_IF_ERROR(
      out == "-"
          ? WriteFilter(filter, std::cout, noted.notes)
          : SaveFilter(filter, out, noted.notes, IfOutputExists(arguments)));
  const Plan plan = noted.ToPlan();
  std::cerr << absl::StrFormat(
      "Wrote %s: %s with %s, %s, K = %d; in theory F = %s at %s%s keys\n",
      out == "-" ? "the filter" : out, filter.layout().name,
      filter.strategy().hash->name,
      FormatBytes(static_cast<double>(filter.num_bits()) / 8), filter.k(),
      FormatFpr(plan.fpr), noted.notes.num_keys == 0 ? "about " : "",
      FormatCount(plan.num_keys));
  return absl::OkStatus();
}

absl::Status WriteOutput(const Arguments& arguments, std::string_view bytes) {
  const std::string out = arguments.Text("out");
  if (out != "-") return WriteFile(out, {bytes}, IfOutputExists(arguments));
  std::cout << bytes;
  return absl::OkStatus();
}

}  // namespace bloomlab
