// Opens the keys that a user names, in the same way for every command.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/file_keys.h"
#include "bloomlab/bench/keys/files/key_census.h"
#include "bloomlab/bench/keys/files/key_reader.h"
#include "bloomlab/bench/keys/key_source.h"
#include "bloomlab/experiments/run/settings.h"

namespace bloomlab {

// How to read key files. Empty means not given.
struct KeyOptions {
  std::string type = {};    // --key-type: text, u64 or binary.
  std::string column = {};  // --column: of a CSV, TSV or Parquet table.

  static KeyOptions From(const Settings& settings) {
    return {settings.Text("key-type"), settings.Text("column")};
  }
};

// --key-type and --column, for a command that reads key files.
std::vector<Option> KeyFlags();

// A file or "-", to be streamed.
absl::StatusOr<KeyReader> OpenKeyReader(const std::string& path,
                                        const KeyOptions& options);

struct OpenedKeys {
  std::shared_ptr<const KeySource> source;
  std::optional<KeySummary> file;  // Empty for a generator.
};

// A generator's name, a file or "-". A file's summary goes to standard error,
// and a sample of at most `max_keys` of its keys stays in memory.
absl::StatusOr<OpenedKeys> OpenKeys(const std::string& name,
                                    const KeyOptions& options,
                                    uint64_t max_keys = kDefaultSampleKeys);

}  // namespace bloomlab
