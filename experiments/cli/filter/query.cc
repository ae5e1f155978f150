#include <array>
#include <iostream>

#include "absl/strings/escaping.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

// Reads keys as the filter's were read. Taking "42" for 42, or the reverse,
// would deny every key that the filter holds.
absl::StatusOr<KeyReader> OpenQueries(const Arguments& arguments,
                                      KeyKind stored) {
  const KeyOptions options = KeyOptions::From(arguments);
  BLOOMLAB_ASSIGN_OR_RETURN(
      KeyReader reader, OpenKeyReader(arguments.Text("KEYS"), options, stored));
  if (stored != KeyKind::kUnknown && !KeysMatch(stored, reader.kind())) {
    return BadInput(
        "%s was built from %s keys, which --key-type %s would never match",
        arguments.Text("FILE"), KeyKindName(stored), options.type);
  }
  if (stored == KeyKind::kUnknown && options.type.empty()) {
    std::cerr << "Note: the filter does not say what its keys are, so these "
                 "are read as "
              << KeyKindName(reader.kind()) << "; see --key-type.\n";
  }
  return reader;
}

void AppendLine(const KeyFormat& format, KeyBatch keys, size_t index,
                std::string& lines) {
  if (format.kind != KeyKind::kStrings) {
    AppendNumber(format.kind, keys, index, lines);
  } else if (const std::string_view key = keys.strings()[index];
             format.form == KeyFormat::kBlocks &&
             (key.contains('\n') || key.contains('\r'))) {
    lines += '"' + absl::CEscape(std::string(key)) + '"';
  } else {
    lines += key;
  }
  lines += '\n';
}

absl::Status PrintKeys(const Filter& filter, KeyReader& reader, bool wanted) {
  constexpr size_t kSliceKeys = 8192;
  std::array<bool, kSliceKeys> found;
  std::array<uint16_t, kSliceKeys> picked;
  std::string lines;
  return reader.ForEachBatch([&](KeyBatch batch) {
    for (size_t first = 0; first < batch.size(); first += kSliceKeys) {
      const KeyBatch keys = batch.Slice(first, kSliceKeys);
      filter.MayContain(keys, found.data());
      // Without a branch, which mixed answers would mispredict.
      size_t num_picked = 0;
      for (size_t i = 0; i < keys.size(); ++i) {
        picked[num_picked] = static_cast<uint16_t>(i);
        num_picked += found[i] == wanted;
      }
      lines.clear();
      for (size_t i = 0; i < num_picked; ++i)
        AppendLine(reader.format(), keys, picked[i], lines);
      std::cout << lines;
    }
    return std::cout ? absl::OkStatus()
                     : BadInput("cannot write to standard output");
  });
}

absl::Status PrintCount(const Filter& filter, KeyReader& reader, bool wanted) {
  uint64_t count = 0;
  BLOOMLAB_RETURN_IF_ERROR(reader.ForEachBatch([&](KeyBatch keys) {
    const size_t found = filter.CountMayContain(keys);
    count += wanted ? found : keys.size() - found;
    return absl::OkStatus();
  }));
  std::cout << count << '\n';
  return absl::OkStatus();
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  if (arguments.Text("FILE") == "-" && arguments.Text("KEYS") == "-") {
    return BadInput("the filter and the keys cannot both be standard input");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const NotedFilter noted,
                            LoadNamedFilter(arguments.Text("FILE")));
  BLOOMLAB_ASSIGN_OR_RETURN(KeyReader reader,
                            OpenQueries(arguments, noted.notes.key_kind));
  const auto print = arguments.Has("count") ? PrintCount : PrintKeys;
  BLOOMLAB_RETURN_IF_ERROR(
      print(noted.filter, reader, /*wanted=*/!arguments.Has("absent")));
  return Exit::kDone;
}

}  // namespace

Command FilterQueryCommand() {
  std::vector<Option> options = {
      {"FILE", "", "A filter file, or -", Option::kValue, /*required=*/true},
      {"KEYS", "", "A key file, or -; of the filter's key type by default",
       Option::kValue, /*required=*/true},
      {"--absent", "", "Print the keys that are surely absent instead",
       Option::kFlag},
      {"--count", "", "Print only how many there are", Option::kFlag}};
  for (const Option& option : KeyFlags()) options.push_back(option);
  return {.name = "query",
          .summary = "Print the keys that may be in a filter, one per line",
          .example = "bloomlab filter query urls.bloom visited.txt",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
