#include <algorithm>
#include <cmath>
#include <iostream>

#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/experiments/run/key_input.h"
#include "bloomlab/filters/bloom/kept_fpr.h"

namespace bloomlab {
namespace {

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

absl::Status CheckNotEmpty(const Arguments& arguments, const KeyReader& reader,
                           uint64_t num_keys) {
  if (num_keys > 0 || arguments.Has("allow-empty")) return absl::OkStatus();
  return BadInput(
      "%s is empty: it holds no keys. --allow-empty writes a filter all the "
      "same",
      reader.name());
}

absl::StatusOr<uint64_t> CountDistinctKeys(const Arguments& arguments,
                                           KeyReader& reader) {
  BLOOMLAB_RETURN_IF_ERROR(reader.AllowRereading());
  BLOOMLAB_ASSIGN_OR_RETURN(const KeySummary summary, EstimateKeys(reader));
  BLOOMLAB_RETURN_IF_ERROR(CheckNotEmpty(arguments, reader, summary.num_read));
  if (summary.num_read > 0) std::cerr << summary.ToString() << '\n';
  return summary.num_distinct;
}

// In one pass, a weak hash sets as few bits as repeated keys do. A second
// filter, of 2 bits per key with the default hash, tells them apart by counting
// the distinct keys. That hash and xxHash are sound, and are spared its cost.
absl::StatusOr<std::optional<Filter>> CreateCounter(
    const FilterOptions& options) {
  if (options.hash == kDefaultHash || options.hash.starts_with("xxh"))
    return std::nullopt;
  return Filter::Create({.num_bits = std::clamp<uint64_t>(2 * *options.num_keys,
                                                          1 << 20, kMaxBits),
                         .k = 1,
                         .layout = "classic"});
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  BLOOMLAB_RETURN_IF_ERROR(CheckArguments(arguments));
  BLOOMLAB_ASSIGN_OR_RETURN(const auto max_fpr, ParseMaxFpr(arguments));
  const KeyOptions key_options = KeyOptions::From(arguments);
  BLOOMLAB_ASSIGN_OR_RETURN(KeyReader reader,
                            OpenKeyReader(arguments.Text("KEYS"), key_options));
  const bool one_pass = arguments.Has("n");
  uint64_t num_keys = 0;  // Distinct ones, or at least a bound on them.
  if (!one_pass) {
    BLOOMLAB_ASSIGN_OR_RETURN(num_keys, CountDistinctKeys(arguments, reader));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(
      const FilterOptions options,
      ParseFilterOptions(arguments, std::max<uint64_t>(num_keys, 1)));
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, CreateFilter(options));
  std::optional<Filter> counter;
  if (one_pass) {
    BLOOMLAB_ASSIGN_OR_RETURN(counter, CreateCounter(options));
  }

  uint64_t num_read = 0;
  std::string first_key;
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch keys) {
    if (num_read == 0) first_key = ShowFirstKey(reader.kind(), keys);
    num_read += keys.size();
    filter.Insert(keys);
    if (counter) counter->Insert(keys);
    return absl::OkStatus();
  }));
  BLOOMLAB_RETURN_IF_ERROR(CheckNotEmpty(arguments, reader, num_read));
  if (one_pass && num_read > 0) {
    std::cerr << absl::StrFormat(
        "%s: %s %s keys, duplicates included; the first is %s\n", reader.name(),
        FormatCount(num_read), KeyKindName(reader.kind()), first_key);
    num_keys = counter ? std::llround(std::min(counter->EstimatedCount(),
                                               static_cast<double>(num_read)))
                       : std::min(num_read, *options.num_keys);
  }

  // A Parquet column keeps its own signedness, but the user's word is recorded.
  const NotedFilter noted = {
      std::move(filter),
      {FindKeyKind(key_options.type).value_or(reader.kind()),
       *options.num_keys}};
  const bool counted = !one_pass || counter;
  const double fpr = FprOfBits(noted.filter, num_keys, counted);
  // Keys that were counted into a given size have no F to keep.
  std::optional<Sizing> target;
  if (one_pass || options.fpr) {
    target = noted.ToSizing();
    target->fpr = options.fpr.value_or(target->fpr);
  }
  const bool is_weak = counted && HasTooFewBits(noted.filter, num_keys);
  const std::string advice =
      is_weak ? "Too few bits are set, as " + options.hash +
                    " is weak on these keys; choose another --hash"
      : num_read > *options.num_keys && one_pass
          ? "Raise --n, or leave it out to have the keys counted"
          : "Give it more memory, or another --hash or --seed";
  BLOOMLAB_RETURN_IF_ERROR(CheckFpr(fpr, target, max_fpr, advice));
  BLOOMLAB_RETURN_IF_ERROR(SaveOutput(arguments, noted, fpr));
  if (is_weak) std::cerr << "Warning: " << advice << ".\n";
  if (one_pass && num_read > *options.num_keys && noted.Overfull()) {
    std::cerr << "Warning: there are more distinct keys than --n says.\n";
  }
  return Exit::kDone;
}

}  // namespace

Command FilterBuildCommand() {
  std::vector<Option> options = SizeOptionsAnd(
      {{"KEYS", "", "A key file, or -; without --n it is read twice",
        Option::kValue, /*required=*/true},
       {"--layout", "NAME", "Layout (default: the one that `plan` marks)"},
       {"--hash", "NAME", "Hash (default: aes)"},
       {"--scheme", "NAME", "Scheme (default: the hash's own)"},
       {"--hash-bits", "B", "Keep only the low B bits of the hash"},
       {"--seed", "S",
        "Seed of the hash (default: a fixed one, or 0 for Parquet's filter)"},
       MaxFprOption(),
       {"--allow-empty", "", "Write a filter even if there are no keys",
        Option::kFlag}});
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
