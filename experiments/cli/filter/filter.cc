// The `filter` command, and those of its subcommands that read no keys.

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/filters/bloom/kept_fpr.h"
#include "bloomlab/filters/parquet.h"

namespace bloomlab {
namespace {

Option Input(std::string help, Option::Kind kind = Option::kValue) {
  return {"FILE", "", std::move(help), kind, /*required=*/true};
}

Option Format() {
  return {"--format", "NAME", "parquet", Option::kValue, /*required=*/true};
}

absl::Status CheckFormat(const Arguments& arguments) {
  if (arguments.Text("format") == "parquet") return absl::OkStatus();
  return UnknownName("format", arguments.Text("format"), {"parquet"});
}

void PrintJson(const NotedFilter& noted) {
  const Filter& filter = noted.filter;
  nlohmann::ordered_json json = PlanToJson(noted.ToSizing());
  json["hash"] = filter.strategy().hash->name;
  json["hash_bits"] = filter.strategy().hash_bits;
  json["scheme"] = SchemeName(filter.strategy().scheme);
  json["seed"] = filter.seed();
  json["key_type"] = KeyKindName(noted.notes.key_kind);
  json["n_is_estimate"] = noted.notes.num_keys == 0;
  json["fill"] = filter.Fill();
  json["n_from_fill"] = filter.EstimatedCount();
  json["fpr_from_fill"] = noted.Fpr();
  json["overfull"] = noted.Overfull();
  std::cout << json.dump(2) << '\n';
}

void PrintText(const NotedFilter& noted) {
  const Filter& filter = noted.filter;
  const Strategy& strategy = filter.strategy();
  std::cout << absl::StrFormat(
      "layout     %s, M = %s bits (%s), K = %d\n"
      "hashing    %s (%d bits), %s, seed %d\n"
      "key type   %s\n",
      filter.layout().name, FormatCount(filter.num_bits()),
      FormatBytes(static_cast<double>(filter.num_bits()) / 8), filter.k(),
      strategy.hash->name, strategy.hash_bits, SchemeName(strategy.scheme),
      filter.seed(), KeyKindName(noted.notes.key_kind));
  if (noted.notes.num_keys > 0) {
    std::cout << absl::StrFormat("sized for  N = %s, F = %s\n",
                                 FormatCount(noted.notes.num_keys),
                                 FormatFpr(noted.ToSizing().fpr));
  }
  std::cout << absl::StrFormat(
      "bits set   %.1f%%, which with a sound hash implies N = %.0f, F = %s%s\n",
      100 * filter.Fill(), filter.EstimatedCount(), FormatFpr(noted.Fpr()),
      noted.Overfull() ? " (overfull)" : "");
}

absl::StatusOr<Exit> Info(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const NotedFilter noted,
                            LoadNamedFilter(arguments.Text("FILE")));
  arguments.Has("json") ? PrintJson(noted) : PrintText(noted);
  return Exit::kDone;
}

// How to build a part that merges with `wanted` in place of `other`.
std::string FlagsToMatch(const Filter& wanted, const Filter& other) {
  std::string flags;
  if (wanted.strategy().hash != other.strategy().hash) {
    flags = " --hash " + wanted.strategy().hash->name;
  }
  if (wanted.seed() != other.seed()) {
    absl::StrAppendFormat(&flags, " --seed %d", wanted.seed());
  }
  return flags;
}

absl::Status MergeInto(NotedFilter& merged, const NotedFilter& other) {
  KeyKind& kind = merged.notes.key_kind;
  const KeyKind other_kind = other.notes.key_kind;
  if (kind == KeyKind::kUnknown) kind = other_kind;
  if (other_kind != KeyKind::kUnknown && !KeysMatch(kind, other_kind)) {
    return BadInput("their key types differ: %s and %s", KeyKindName(kind),
                    KeyKindName(other_kind));
  }
  merged.notes.num_keys = std::max(merged.notes.num_keys, other.notes.num_keys);
  const absl::Status status = merged.filter.UnionWith(other.filter);
  if (status.ok()) return status;
  FilterSpec spec = other.filter.spec();
  spec.strategy.hash = merged.filter.strategy().hash;
  if (spec != merged.filter.spec()) {
    return BadInput(
        "%s. Build every part with the same options, and with --n for all the "
        "keys together",
        status.message());
  }
  return BadInput("%s. Build the second again with%s, or the first with%s",
                  status.message(), FlagsToMatch(merged.filter, other.filter),
                  FlagsToMatch(other.filter, merged.filter));
}

absl::StatusOr<Exit> Merge(const Arguments& arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckOutput(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto max_fpr, ParseMaxFpr(arguments));
  const std::vector<std::string>& names = arguments.Texts("FILE");
  BLOOMLAB_ASSIGN_OR_RETURN(NotedFilter merged, LoadNamedFilter(names.front()));
  double excused = merged.ExcusedFpr();
  for (const std::string& name : names | std::views::drop(1)) {
    BLOOMLAB_ASSIGN_OR_RETURN(const NotedFilter other, LoadNamedFilter(name));
    BLOOMLAB_RETURN_IF_ERROR(WithContext(
        absl::StrFormat("cannot merge %s and %s", names.front(), name),
        MergeInto(merged, other)));
    excused = std::max(excused, other.ExcusedFpr());
  }
  const double fpr = merged.Fpr();
  std::optional<Sizing> target;
  if (merged.notes.num_keys > 0) {
    target = merged.ToSizing();
    target->fpr = std::max(target->fpr, excused);
  }
  BLOOMLAB_RETURN_IF_ERROR(
      CheckFpr(fpr, target, max_fpr,
               "Build the parts with --n for all the keys together"));
  // Far past the N of its parts, that N no longer describes the union.
  if (target && fpr > FprLimit(target->spec, target->num_keys, target->fpr)) {
    merged.notes.num_keys = 0;
  }
  BLOOMLAB_RETURN_IF_ERROR(SaveOutput(arguments, merged, fpr));
  return Exit::kDone;
}

absl::StatusOr<Exit> Export(const Arguments& arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckFormat(arguments));
  BLOOMLAB_RETURN_IF_ERROR(CheckOutput(arguments, arguments.Text("FILE")));
  BLOOMLAB_ASSIGN_OR_RETURN(const NotedFilter noted,
                            LoadNamedFilter(arguments.Text("FILE")));
  BLOOMLAB_ASSIGN_OR_RETURN(const std::string bytes,
                            ExportParquet(noted.filter));
  BLOOMLAB_RETURN_IF_ERROR(WriteOutput(arguments, bytes));
  return Exit::kDone;
}

absl::StatusOr<Exit> Import(const Arguments& arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckFormat(arguments));
  BLOOMLAB_RETURN_IF_ERROR(CheckOutput(arguments, arguments.Text("FILE")));
  KeyKind kind = KeyKind::kUnknown;
  if (const std::string type = arguments.Text("key-type"); !type.empty()) {
    BLOOMLAB_ASSIGN_OR_RETURN(kind,
                              FindKeyKind(type == "binary" ? "u64" : type));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter,
                            ImportNamedParquet(arguments.Text("FILE")));
  const NotedFilter noted = {std::move(filter), {kind}};
  BLOOMLAB_RETURN_IF_ERROR(SaveOutput(arguments, noted, noted.Fpr()));
  return Exit::kDone;
}

}  // namespace

Command FilterCommand() {
  return {
      .name = "filter",
      .summary = "Build, query, merge and convert filter files",
      .example =
          "bloomlab filter build urls.txt --fpr 0.1% --out urls.bloom\n"
          "bloomlab filter query urls.bloom visited.txt",
      .subcommands = {
          FilterBuildCommand(),
          FilterQueryCommand(),
          FilterAddCommand(),
          FilterDedupCommand(),
          {.name = "info",
           .summary = "Check a filter file and describe it",
           .example = "bloomlab filter info urls.bloom --json",
           .options = {Input("A filter file, or -"),
                       {"--json", "", "Print one JSON object", Option::kFlag}},
           .run = Info},
          {.name = "merge",
           .summary = "Write the union of filters that were built alike",
           .example = "bloomlab filter merge a.bloom b.bloom --out all.bloom",
           .options = WithOutputOptions(
               {Input("Filter files", Option::kList), MaxFprOption()}),
           .run = Merge},
          {.name = "export",
           .summary = "Write a filter as Parquet embeds it",
           .example = "bloomlab filter build urls.txt --layout split256 --hash "
                      "xxh64 --memory 1MiB --out urls.bloom\n"
                      "bloomlab filter export urls.bloom --format parquet "
                      "--out urls.sbbf",
           .options =
               WithOutputOptions({Input("A filter file, or -"), Format()}),
           .run = Export},
          {.name = "import",
           .summary = "Make a filter file from a Parquet Bloom filter",
           .example = "bloomlab filter import urls.sbbf --format parquet "
                      "--key-type text --out urls.bloom",
           .options =
               WithOutputOptions({Input("A filter's header and bits, or -"),
                                  Format(),
                                  {"--key-type", "TYPE",
                                   "What its column holds: text (strings and "
                                   "binary), i64, u64, i32, u32, f32 or f64"}}),
           .run = Import}}};
}

}  // namespace bloomlab
