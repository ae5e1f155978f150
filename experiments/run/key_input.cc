#include "bloomlab/experiments/run/key_input.h"

#include <filesystem>
#include <iostream>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/run/python.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Has pandas write the column to a temporary file, one value a line.
absl::StatusOr<KeyReader> OpenColumn(const std::string& path,
                                     const std::string& column, KeyType type) {
  if (type == KeyType::kBinary) {
    return BadInput("a column holds text or u64 keys, not binary ones");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(
      InputFile values,
      InputFile::Temporary(path == "-" ? InputFile::kStandardInput : path));
  BLOOMLAB_RETURN_IF_ERROR(RunPython(
      {"column", "--column=" + column,
       absl::StrCat("--out=/dev/fd/", values.descriptor()), "--", path}));
  return KeyReader(std::move(values), type);
}

}  // namespace

KeyOptions KeyOptions::From(const Settings& settings) {
  return {settings.Text("key-type"), settings.Text("column"),
          settings.Text("no-header", "false") != "false",
          settings.Text("separator"), settings.Text("comment")};
}

std::vector<std::string> KeyOptions::ToFlags() const {
  std::vector<std::string> words;
  const auto add = [&](const std::string& flag, const std::string& value) {
    if (value.starts_with('-')) {
      words.push_back(flag + "=" + value);
    } else if (!value.empty()) {
      words.insert(words.end(), {flag, value});
    }
  };
  add("--key-type", type);
  add("--column", column);
  if (no_header) words.emplace_back("--no-header");
  add("--separator", separator);
  add("--comment", comment);
  return words;
}

void UpgradeKeySettings(Settings& grid) {
  if (!grid.Has("key-type")) grid.values["key-type"] = {"text"};
}

std::vector<Option> KeyFlags() {
  return {{"--key-type", "TYPE",
           "What a key file holds: text (a key a line; the default), u64 (a "
           "decimal integer a line) or binary (raw 64-bit integers)"},
          {"--column", "NAME",
           "Take the keys from this column of a CSV, TSV or Parquet table"}};
}

absl::StatusOr<KeyReader> OpenKeyReader(const std::string& path,
                                        const KeyOptions& options) {
  std::optional<KeyType> type;
  if (!options.type.empty()) {
    BLOOMLAB_ASSIGN_OR_RETURN(type, FindKeyType(options.type));
  }
  if (options.column.empty()) return KeyReader::Open(path, type);
  return OpenColumn(path, options.column, type.value_or(KeyType::kText));
}

absl::StatusOr<OpenedKeys> OpenKeys(const std::string& name,
                                    const KeyOptions& options,
                                    uint64_t max_keys) {
  std::error_code unknown;
  const bool is_file = name == "-" || std::filesystem::exists(name, unknown);
  const absl::StatusOr<const KeyGenerator*> generator = FindKeyGenerator(name);
  if (generator.ok()) {
    if (is_file) {
      std::cerr << "Using the generator '" << name
                << "'; for the file, write ./" << name << "\n";
    }
    // Generators live as long as the process, so this pointer owns nothing.
    return OpenedKeys{.source = {std::shared_ptr<void>(), *generator},
                      .file = std::nullopt};
  }
  if (!is_file && name.find_first_of("./") == std::string::npos) {
    return BadInput("no such file, and %s",
                    std::string(generator.status().message()));
  }
  BLOOMLAB_ASSIGN_OR_RETURN(KeyReader reader, OpenKeyReader(name, options));
  BLOOMLAB_ASSIGN_OR_RETURN(std::shared_ptr<const FileKeys> keys,
                            FileKeys::Read(reader, max_keys));
  std::cerr << keys->summary().ToString() << "\n";
  return OpenedKeys{.source = keys, .file = keys->summary()};
}

}  // namespace bloomlab
