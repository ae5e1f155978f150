// The `filter` command, and those of its subcommands that read no keys.

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "bloomlab/bench/keys/files/key_reader.h"
#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/size_flags.h"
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
  nlohmann::ordered_json json = PlanToJson(noted.ToPlan());
  json["hash"] = filter.strategy().hash->name;
  json["hash_bits"] = filter.strategy().hash_bits;
  json["scheme"] = SchemeName(filter.strategy().scheme);
  json["seed"] = filter.seed();
  json["key_type"] = KeyKindName(noted.notes.key_kind);
  json["n_is_estimate"] = noted.notes.num_keys == 0;
  json["fill"] = filter.Fill();
  json["n_from_fill"] = filter.EstimatedCount();
  json["fpr_from_fill"] = filter.FprFromFill();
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
                                 FormatFpr(noted.ToPlan().fpr));
  }
  std::cout << absl::StrFormat(
      "bits set   %.1f%%, which with a sound hash implies N = %.0f, F = %s%s\n",
      100 * filter.Fill(), filter.EstimatedCount(),
      FormatFpr(filter.FprFromFill()), noted.Overfull() ? " (overfull)" : "");
}

absl::StatusOr<Exit> Info(const Arguments& arguments) {
  BLOOMLAB_ASSIGN_OR_RETURN(const NotedFilter noted,
                            LoadNamedFilter(arguments.Text("FILE")));
  arguments.Has("json") ? PrintJson(noted) : PrintText(noted);
  return Exit::kDone;
}

absl::Status MergeInto(NotedFilter& merged, const NotedFilter& other) {
  KeyKind& kind = merged.notes.key_kind;
  const KeyKind other_kind = other.notes.key_kind;
  if (kind == KeyKind::kUnknown) kind = other_kind;
  if (other_kind != KeyKind::kUnknown && other_kind != kind) {
    return BadInput("their key types differ: %s and %s", KeyKindName(kind),
                    KeyKindName(other_kind));
  }
  merged.notes.num_keys = std::max(merged.notes.num_keys, other.notes.num_keys);
  return merged.filter.UnionWith(other.filter);
}

absl::StatusOr<Exit> Merge(const Arguments& arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckOutput(arguments));
  const std::vector<std::string>& names = arguments.Texts("FILE");
  BLOOMLAB_ASSIGN_OR_RETURN(NotedFilter merged, LoadNamedFilter(names.front()));
  for (size_t i = 1; i < names.size(); ++i) {
    BLOOMLAB_ASSIGN_OR_RETURN(const NotedFilter other,
                              LoadNamedFilter(names[i]));
    if (const absl::Status status = MergeInto(merged, other); !status.ok()) {
      return BadInput(
          "cannot merge %s and %s: %s. Build every part with the same options, "
          "and with --n for all the keys together",
          names.front(), names[i], status.message());
    }
  }
  if (merged.Overfull()) {
    std::cerr << absl::StrFormat(
        "Warning: the union has more than the %s keys that its parts were "
        "sized for, so its F is higher than their %s.\n",
        FormatCount(merged.notes.num_keys), FormatFpr(merged.ToPlan().fpr));
    merged.notes.num_keys = 0;
  }
  BLOOMLAB_RETURN_IF_ERROR(SaveOutput(arguments, merged));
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
  BLOOMLAB_ASSIGN_OR_RETURN(const std::optional<KeyType> type,
                            arguments.Get("key-type", FindKeyType));
  FilterNotes notes;
  if (type) {
    notes.key_kind =
        type == KeyType::kText ? KeyKind::kStrings : KeyKind::kIntegers;
  }
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter,
                            ImportNamedParquet(arguments.Text("FILE")));
  BLOOMLAB_RETURN_IF_ERROR(SaveOutput(arguments, {std::move(filter), notes}));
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
          {.name = "info",
           .summary = "Check a filter file and describe it",
           .example = "bloomlab filter info urls.bloom --json",
           .options = {Input("A filter file, or -"),
                       {"--json", "", "Print one JSON object", Option::kFlag}},
           .run = Info},
          {.name = "merge",
           .summary = "Write the union of filters that were built alike",
           .example = "bloomlab filter merge a.bloom b.bloom --out all.bloom",
           .options = WithOutputOptions({Input("Filter files", Option::kList)}),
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
           .options = WithOutputOptions(
               {Input("A filter's header and bits, or -"),
                Format(),
                {"--key-type", "TYPE",
                 "What its column holds: text (BYTE_ARRAY) or u64 (INT64)"}}),
           .run = Import}}};
}

}  // namespace bloomlab
