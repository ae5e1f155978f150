#include <algorithm>
#include <cmath>
#include <iostream>

#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

// Without --n, the filter is sized for `default_keys`.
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

// Finds what is wrong whatever the keys are, before a long pass over them.
absl::Status CheckArguments(const Arguments& arguments) {
  if (!arguments.Has("fpr") && !HasMemoryFlag(arguments)) {
    return BadInput("give --fpr or a size (--m, --memory or --bits-per-key)");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterOptions options,
                            ParseFilterOptions(arguments, 1000));
  BLOOMLAB_RETURN_IF_ERROR(CheckSavable(**FindHash(options.hash)));
  if (!options.layout.empty()) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Layout* layout, FindLayout(options.layout));
    if (options.k) BLOOMLAB_RETURN_IF_ERROR(layout->CheckParameter(*options.k));
  }
  return CheckOutput(arguments, arguments.Text("KEYS"));
}

// Given M and K, the default layout must not depend on how many keys there are,
// or the parts of one set could not be merged.
absl::StatusOr<Filter> CreateFilter(FilterOptions options) {
  if (options.num_bits && options.k && !options.fpr) options.num_keys.reset();
  return Filter::Create(options);
}

absl::StatusOr<uint64_t> CountDistinctKeys(KeyReader& reader) {
  BLOOMLAB_RETURN_IF_ERROR(reader.AllowRereading());
  BLOOMLAB_ASSIGN_OR_RETURN(const KeySummary summary, CountKeys(reader));
  std::cerr << summary.ToString() << '\n';
  return summary.num_distinct;
}

struct Inserted {
  uint64_t num_keys = 0;  // Duplicates included.
  std::string first_key;
};

absl::StatusOr<Inserted> InsertAll(KeyReader& reader, Filter& filter) {
  Inserted inserted;
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch keys) {
    if (inserted.num_keys == 0) {
      inserted.first_key = keys.has_strings()
                               ? QuoteKey(keys.strings().front())
                               : std::to_string(keys.integers().front());
    }
    inserted.num_keys += keys.size();
    filter.Insert(keys);
    return absl::OkStatus();
  }));
  if (inserted.num_keys == 0) return BadInput("%s has no keys", reader.name());
  return inserted;
}

// Whether far fewer bits are set than any sound hash would for so many keys.
bool SetTooFewBits(const NotedFilter& noted, uint64_t num_keys) {
  const auto counted = static_cast<double>(num_keys);
  return noted.ToPlan().fpr <= 0.5 &&
         noted.filter.EstimatedCount() < 0.9 * counted - 4 * std::sqrt(counted);
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckArguments(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(
      KeyReader reader,
      OpenKeyReader(arguments.Text("KEYS"), KeyOptions::From(arguments)));
  uint64_t num_distinct = 0;
  if (!arguments.Has("n")) {
    BLOOMLAB_ASSIGN_OR_RETURN(num_distinct, CountDistinctKeys(reader));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterOptions options,
                            ParseFilterOptions(arguments, num_distinct));
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, CreateFilter(options));
  BLOOMLAB_ASSIGN_OR_RETURN(const Inserted inserted, InsertAll(reader, filter));

  const KeyKind kind =
      reader.has_strings() ? KeyKind::kStrings : KeyKind::kIntegers;
  const NotedFilter noted = {std::move(filter), {kind, *options.num_keys}};
  if (arguments.Has("n")) {
    std::cerr << absl::StrFormat(
        "%s: %s %s keys, duplicates included; the first is %s\n", reader.name(),
        FormatCount(inserted.num_keys), KeyKindName(kind), inserted.first_key);
  }
  BLOOMLAB_RETURN_IF_ERROR(SaveOutput(arguments, noted));
  if (arguments.Has("n") && inserted.num_keys > noted.notes.num_keys &&
      noted.Overfull()) {
    std::cerr << "Warning: there are more distinct keys than --n says, so F is "
              << FormatFpr(noted.filter.FprFromFill())
              << ". Raise --n, or leave it out to have the keys counted.\n";
  }
  // With --n, repeats look like a weak hash; they are likelier for the default.
  const bool counted = !arguments.Has("n");
  if ((counted || arguments.Has("hash")) &&
      SetTooFewBits(noted, std::min(noted.notes.num_keys, inserted.num_keys))) {
    std::cerr << "Warning: too few bits are set, so "
              << (counted ? "" : "either many keys repeat, or ") << options.hash
              << " is weak on these keys and the real F may be far higher. "
                 "`bloomlab compare` measures it.\n";
  }
  return Exit::kDone;
}

}  // namespace

Command FilterBuildCommand() {
  std::vector<Option> options = SizeOptionsAnd(
      {{"KEYS", "", "A key file, or -; without --n it is read twice",
        Option::kValue, /*required=*/true},
       {"--layout", "NAME", "Layout (default: the one that `plan` marks)"},
       {"--hash", "NAME", "Hash (default: xxh3)"},
       {"--scheme", "NAME", "Scheme (default: the hash's own)"},
       {"--hash-bits", "B", "Keep only the low B bits of the hash"},
       {"--seed", "S", "Seed of the hash (default: 0)"}});
  for (const Option& option : KeyFlags()) options.push_back(option);
  return {.name = "build",
          .summary = "Build a filter file from keys",
          .example =
              "bloomlab filter build urls.txt --fpr 0.1% --out urls.bloom\n"
              "seq 1000000 | bloomlab filter build - --key-type u64 --n 1M "
              "--fpr 1% --out ids.bloom",
          .options = WithOutputOptions(options),
          .run = Run};
}

}  // namespace bloomlab
