// Opens the keys that a user names, in the same way for every command.

#pragma once

#include <compare>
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

// How to read key files: the values of KeyFlags(), empty where not given.
// Opening a file checks them.
struct KeyOptions {
  std::string type = {};
  std::string column = {};
  bool no_header = false;
  std::string separator = {};
  std::string comment = {};

  static KeyOptions From(const Settings& settings);
  // The words of a command line that gives these options, not yet quoted.
  std::vector<std::string> ToFlags() const;

  friend auto operator<=>(const KeyOptions&, const KeyOptions&) = default;
};

// For a command or a suite that reads key files.
std::vector<Option> KeyFlags();

// Makes a grid of a version 1 run folder read its key files as it did then.
void UpgradeKeySettings(Settings& grid);

// A file or "-", to be streamed. Without --key-type the keys are of the kind
// `expected`, or else text or a Parquet column's own type.
absl::StatusOr<KeyReader> OpenKeyReader(const std::string& path,
                                        const KeyOptions& options,
                                        KeyKind expected = KeyKind::kUnknown);

struct OpenedKeys {
  std::shared_ptr<const KeySource> source;
  std::optional<KeySummary> file;  // Empty for a generator.
};

// A generator's name, a file or "-". A file's summary goes to standard error,
// and a sample of its keys stays in memory: see FileKeys::Read. A generator
// takes no options.
absl::StatusOr<OpenedKeys> OpenKeys(const std::string& name,
                                    const KeyOptions& options,
                                    uint64_t max_keys = kDefaultSampleKeys,
                                    uint64_t max_bytes = UINT64_MAX);

}  // namespace bloomlab
