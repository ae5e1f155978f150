#include <algorithm>
#include <cmath>
#include <iostream>

#include "bloomlab/bench/keys/files/fingerprint_set.h"
#include "bloomlab/bench/keys/files/key_census.h"
#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/filter/keys.h"
#include "bloomlab/experiments/cli/size_flags.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

struct Tally {
  uint64_t num_read = 0;
  uint64_t num_printed = 0;
  double expected_dropped = 0;  // New keys that were taken for repeats.
};

// With no size given, it remembers a fingerprint per key, and so needs no N.
absl::Status DedupByFingerprints(KeyReader& reader, Tally& tally) {
  FingerprintSet seen;
  std::vector<uint64_t> fingerprints;
  BLOOMLAB_RETURN_IF_ERROR(
      PrintKeys(reader, true, [&](KeyBatch keys, std::span<bool> is_new) {
        Fingerprint(keys, fingerprints);
        std::ranges::fill(is_new, false);
        seen.InsertAll(fingerprints, [&](size_t i) {
          is_new[i] = true;
          ++tally.num_printed;
        });
        tally.num_read += keys.size();
        return absl::OkStatus();
      }));
  tally.expected_dropped = std::ldexp(std::pow(tally.num_printed, 2), -65);
  return absl::OkStatus();
}

// While the filter holds n keys, F(n) / (1 - F(n)) new keys are dropped for
// each that is printed. This is the sum up to `num_keys`, by the midpoint rule.
double ExpectedDropped(const FilterSpec& spec, uint64_t num_keys) {
  constexpr int kSteps = 64;
  double sum = 0;
  for (int i = 0; i < kSteps; ++i) {
    const double fpr =
        spec.type->PromisedFpr(spec, num_keys * (2 * i + 1) / (2 * kSteps));
    sum += fpr / (1 - fpr);
  }
  return sum * static_cast<double>(num_keys) / kSteps;
}

absl::Status DedupByFilter(const Arguments& arguments, KeyReader& reader,
                           Tally& tally) {
  uint64_t num_keys = 1;
  if (!arguments.Has("n")) {
    BLOOMLAB_RETURN_IF_ERROR(reader.AllowRereading());
    BLOOMLAB_ASSIGN_OR_RETURN(const KeySummary summary, EstimateKeys(reader));
    num_keys = std::max(num_keys, summary.num_distinct);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterOptions options,
                            ParseFilterOptions(arguments, num_keys));
  BLOOMLAB_ASSIGN_OR_RETURN(Filter filter, Filter::Create(options));
  const double fpr = options.fpr.value_or(
      filter.layout().PromisedFpr(filter.spec(), *options.num_keys));
  const absl::Status status =
      PrintKeys(reader, true, [&](KeyBatch keys, std::span<bool> is_new) {
        BLOOMLAB_RETURN_IF_ERROR(filter.InsertIfNew(keys, is_new));
        const uint64_t room = *options.num_keys - tally.num_printed;
        const uint64_t num_new = std::ranges::count(is_new, true);
        tally.num_printed += std::min(num_new, room);
        if (num_new <= room) {
          tally.num_read += keys.size();
          return absl::OkStatus();
        }
        size_t end = 0;
        for (uint64_t taken = 0; taken < room || !is_new[end];)
          taken += is_new[end++];
        std::ranges::fill(is_new.subspan(end), false);
        tally.num_read += end;
        return BadInput(
            "stopped after %s keys, since more than %s distinct ones would "
            "take F above %s. Raise --n, or leave it out to have them counted",
            FormatCount(tally.num_read), FormatCount(tally.num_printed),
            FormatFpr(fpr));
      });
  tally.expected_dropped = ExpectedDropped(filter.spec(), tally.num_printed);
  return status;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  KeyOptions key_options = KeyOptions::From(arguments);
  // Whole lines, even if they look like the rows of a table.
  if (key_options == KeyOptions()) key_options.type = "text";
  BLOOMLAB_ASSIGN_OR_RETURN(KeyReader reader,
                            OpenKeyReader(arguments.Text("KEYS"), key_options));
  const bool sized = arguments.Has("fpr") || HasMemoryFlag(arguments);
  if (!sized && arguments.Has("k"))
    return BadInput("--k needs --fpr or a size");
  Tally tally;
  const absl::Status status = sized ? DedupByFilter(arguments, reader, tally)
                                    : DedupByFingerprints(reader, tally);
  if (status.ok() || tally.num_printed > 0) {
    std::cerr << absl::StrFormat(
        "Printed %s of %s keys; about %s new ones may have been dropped as "
        "repeats\n",
        FormatCount(tally.num_printed), FormatCount(tally.num_read),
        tally.expected_dropped < 10
            ? absl::StrFormat("%.2g", tally.expected_dropped)
            : FormatCount(std::llround(tally.expected_dropped)));
  }
  BLOOMLAB_RETURN_IF_ERROR(status);
  return Exit::kDone;
}

}  // namespace

Command FilterDedupCommand() {
  std::vector<Option> options = SizeOptionsAnd(
      {{"KEYS", "", "A key file, or -", Option::kValue, /*required=*/true}});
  options.append_range(KeyFlags());
  return {.name = "dedup",
          .summary = "Print each line the first time that it is seen",
          .example =
              "bloomlab filter dedup urls.txt\n"
              "zcat *.gz | bloomlab filter dedup - --n 100M --fpr 0.01%",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
