#include "bloomlab/experiments/cli/filter/files.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/filters/bloom/kept_fpr.h"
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

Sizing NotedFilter::ToSizing() const {
  uint64_t num_keys = notes.num_keys;
  if (num_keys == 0) {
    num_keys = static_cast<uint64_t>(std::min(
        std::round(filter.EstimatedCount()), static_cast<double>(kMaxKeys)));
  }
  return {filter.spec(), num_keys,
          filter.layout().PromisedFpr(filter.spec(), num_keys)};
}

double NotedFilter::ExcusedFpr() const {
  return notes.num_keys == 0 || Overfull() ? 0 : Fpr();
}

double NotedFilter::Fpr() const {
  return FprOfBits(filter, notes.num_keys, /*counted=*/false);
}

bool NotedFilter::Overfull() const {
  // Past F = 1/2, too few bits are clear to count the keys by.
  if (notes.num_keys == 0 || ToSizing().fpr > 0.5) return false;
  const auto planned = static_cast<double>(notes.num_keys);
  return filter.EstimatedCount() > 1.01 * planned + 4 * std::sqrt(planned);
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

absl::StatusOr<FilterOptions> ParseFilterOptions(const Arguments& arguments,
                                                 uint64_t default_keys) {
  BLOOMLAB_ASSIGN_OR_RETURN(const Goal goal,
                            ParseGoal(arguments, default_keys));
  BLOOMLAB_ASSIGN_OR_RETURN(const Strategy strategy, ParseStrategy(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto seed, arguments.Get("seed", ParseCount));
  return FilterOptions{.num_keys = goal.num_keys,
                       .fpr = goal.fpr,
                       .num_bits = goal.num_bits,
                       .k = goal.k,
                       .layout = arguments.Text("layout"),
                       .hash = strategy.hash->name,
                       .scheme = SchemeName(strategy.scheme),
                       .seed = seed,
                       .hash_bits = strategy.hash_bits};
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

Option MaxFprOption() {
  return {"--max-fpr", "F",
          "Write nothing if the bits give a higher F (default: twice the "
          "target, or more in a tiny filter)"};
}

absl::StatusOr<std::optional<double>> ParseMaxFpr(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<double> max_fpr,
                            arguments.Get("max-fpr", ParseFraction));
  if (max_fpr > 1.0) return BadInput("--max-fpr is at most 1, or 100%%");
  return max_fpr;
}

absl::Status CheckFpr(double fpr, const std::optional<Sizing>& target,
                      std::optional<double> max_fpr,
                      const std::string& advice) {
  if (fpr > max_fpr.value_or(1)) {
    return BadInput(
        "the bits give F = %s, above --max-fpr %s, so nothing was written. %s",
        FormatFpr(fpr), FormatFpr(*max_fpr), advice);
  }
  if (!max_fpr && target &&
      fpr > FprLimit(target->spec, target->num_keys, target->fpr)) {
    return BadInput(
        "the bits give F = %s, far above the target of %s at %s keys, so "
        "nothing was written. %s, or accept that F with --max-fpr",
        FormatFpr(fpr), FormatFpr(target->fpr), FormatCount(target->num_keys),
        advice);
  }
  return absl::OkStatus();
}

absl::Status SaveOutput(const Arguments& arguments, const NotedFilter& noted,
                        double fpr) {
  return SaveAs(arguments.Text("out"), IfOutputExists(arguments), noted, fpr);
}

absl::Status SaveAs(const std::string& out, IfExists if_exists,
                    const NotedFilter& noted, double fpr) {
  const Filter& filter = noted.filter;
  BLOOMLAB_RETURN_IF_ERROR(
      out == "-" ? WriteFilter(filter, std::cout, noted.notes)
                 : SaveFilter(filter, out, noted.notes, if_exists));
  std::cerr << absl::StrFormat(
      "Wrote %s: %s with %s, %s, K = %d; its bits give F = %s\n",
      out == "-" ? "the filter" : out, filter.layout().name,
      filter.strategy().hash->name,
      FormatBytes(static_cast<double>(filter.num_bits()) / 8), filter.k(),
      FormatFpr(fpr));
  return absl::OkStatus();
}

absl::Status WriteOutput(const Arguments& arguments, std::string_view bytes) {
  const std::string out = arguments.Text("out");
  if (out != "-") return WriteFile(out, {bytes}, IfOutputExists(arguments));
  std::cout << bytes;
  return absl::OkStatus();
}

}  // namespace bloomlab
