#include <filesystem>
#include <iostream>

#include "bloomlab/experiments/cli/filter/files.h"
#include "bloomlab/experiments/cli/filter/keys.h"
#include "bloomlab/experiments/run/key_input.h"

namespace bloomlab {
namespace {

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

// Many lookups are faster in a loaded filter, which has huge pages. A pipe
// cannot be mapped.
absl::StatusOr<FilterView> Open(const Arguments& arguments,
                                FilterNotes& notes) {
  const std::string name = arguments.Text("FILE");
  if (std::error_code ignored;
      arguments.Has("no-verify") && name != "-" &&
      std::filesystem::is_regular_file(name, ignored)) {
    return MapFilter(name, &notes, Verify::kNo);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(NotedFilter noted, LoadNamedFilter(name));
  notes = noted.notes;
  return std::make_shared<const Filter>(std::move(noted.filter));
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  if (arguments.Text("FILE") == "-" && arguments.Text("KEYS") == "-") {
    return BadInput("the filter and the keys cannot both be standard input");
  }
  FilterNotes notes;
  BLOOMLAB_ASSIGN_OR_RETURN(const FilterView filter, Open(arguments, notes));
  BLOOMLAB_ASSIGN_OR_RETURN(KeyReader reader,
                            OpenKeysOfFilter(arguments, notes.key_kind));
  const bool wanted = !arguments.Has("absent");
  const auto look_up = [&](KeyBatch keys, std::span<bool> found) {
    return filter->MayContain(keys, found);
  };
  BLOOMLAB_RETURN_IF_ERROR(arguments.Has("count")
                               ? PrintCount(*filter, reader, wanted)
                               : PrintKeys(reader, wanted, look_up));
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
      {"--count", "", "Print only how many there are", Option::kFlag},
      {"--no-verify", "",
       "Map the file and skip the checksum of its bits, for a few keys in a "
       "large filter",
       Option::kFlag}};
  for (const Option& option : KeyFlags()) options.push_back(option);
  return {.name = "query",
          .summary = "Print the keys that may be in a filter, one per line",
          .example = "bloomlab filter query urls.bloom visited.txt",
          .options = options,
          .run = Run};
}

}  // namespace bloomlab
