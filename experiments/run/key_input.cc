#include "bloomlab/experiments/run/key_input.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <system_error>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "bloomlab/bench/keys/files/key_text.h"
#include "bloomlab/bench/keys/generators/key_generators.h"
#include "bloomlab/experiments/run/python.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// The key type of version 1 runs: text, without Parquet's empty strings.
constexpr char kTextOfVersion1[] = "text-v1";

absl::StatusOr<char> ParseSeparator(const std::string& text) {
  if (text == "space") return ' ';
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() == 1 && !std::string_view("\"\r\n").contains(text)) {
    return text.front();
  }
  return BadInput(
      "--separator takes one ASCII character, `tab` or `space`, not %s",
      QuoteKey(text));
}

absl::StatusOr<KeyFormat> ParseFormat(const KeyOptions& options,
                                      KeyKind expected) {
  KeyFormat format = {
      .form = options.column.empty() ? KeyFormat::kLines : KeyFormat::kTable,
      .kind = std::max(expected, KeyKind::kStrings),
      .kind_is_stated = !options.type.empty(),
      .comment = options.comment,
      .column = options.column};
  if (options.type == "binary") {
    if (options != KeyOptions{.type = options.type}) {
      return BadInput(
          "--key-type binary is for a file of raw integers, which has no "
          "columns or comments");
    }
    format.form = KeyFormat::kRaw;
    if (expected != KeyKind::kInt64) format.kind = KeyKind::kIntegers;
  } else if (format.kind_is_stated && options.type != kTextOfVersion1) {
    BLOOMLAB_ASSIGN_OR_RETURN(format.kind, FindKeyKind(options.type));
  }
  if (options.no_header &&
      (!absl::SimpleAtoi(options.column, &format.column_number.emplace()) ||
       format.column_number == 0)) {
    return BadInput("--no-header needs --column NUMBER, counting from 1");
  }
  if (!options.separator.empty()) {
    if (options.column.empty()) return BadInput("--separator needs --column");
    BLOOMLAB_ASSIGN_OR_RETURN(format.separator,
                              ParseSeparator(options.separator));
  }
  return format;
}

// Has pyarrow write the column to a temporary file: see columns.py.
absl::StatusOr<KeyReader> OpenParquetColumn(InputFile table,
                                            const KeyOptions& options,
                                            const std::string& type) {
  if (options != KeyOptions{options.type, options.column}) {
    return BadInput(
        "%s is a Parquet table, so it takes --column NAME, and no --no-header, "
        "--separator or --comment",
        table.name());
  }
  BLOOMLAB_RETURN_IF_ERROR(table.Unpack());
  BLOOMLAB_ASSIGN_OR_RETURN(InputFile keys, InputFile::Temporary(table.name()));
  BLOOMLAB_RETURN_IF_ERROR(WithContext(
      table.name(),
      RunPython({"column", "--column=" + options.column, "--type=" + type,
                 absl::StrCat("--out=/dev/fd/", keys.descriptor()),
                 absl::StrCat("/dev/fd/", table.descriptor())})));
  std::string name(8, ' ');
  BLOOMLAB_RETURN_IF_ERROR(keys.Start());
  BLOOMLAB_RETURN_IF_ERROR(keys.Read(name).status());
  keys.Skip(name.size());
  BLOOMLAB_ASSIGN_OR_RETURN(const KeyKind kind,
                            FindKeyKind(name.substr(0, name.find(' '))));
  const auto form = KeyBytes(kind) > 0 ? KeyFormat::kRaw : KeyFormat::kBlocks;
  return KeyReader(std::move(keys), {.form = form, .kind = kind});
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
  if (grid.Text("key-type", "text") == "text") {
    grid.values["key-type"] = {kTextOfVersion1};
  }
}

std::vector<Option> KeyFlags() {
  return {{"--key-type", "TYPE",
           "What the keys are: text, numbers (u64, i64, u32, i32, f32, f64), "
           "or binary (raw 64-bit integers). Default: text, or a Parquet "
           "column's own type"},
          {"--column", "NAME",
           "Take the keys from this column of a CSV, TSV or Parquet table"},
          {"--no-header", "",
           "The table has no header, and --column is a number from 1",
           Option::kFlag},
          {"--separator", "CHAR",
           "What separates cells: a character, `tab`, or `space` for any run "
           "of spaces and tabs (default: detected among , ; | and tab)"},
          {"--comment", "PREFIX", "Skip the lines that start with this"}};
}

absl::StatusOr<KeyReader> OpenKeyReader(const std::string& path,
                                        const KeyOptions& options,
                                        KeyKind expected) {
  BLOOMLAB_ASSIGN_OR_RETURN(KeyFormat format, ParseFormat(options, expected));
  BLOOMLAB_ASSIGN_OR_RETURN(
      InputFile file, InputFile::Open(path, format.form == KeyFormat::kRaw));
  if (format.form == KeyFormat::kTable &&
      file.preview().starts_with("PAR1\x15")) {
    return OpenParquetColumn(
        std::move(file), options,
        format.kind_is_stated ? options.type : KeyKindName(expected));
  }
  return KeyReader(std::move(file), std::move(format));
}

absl::StatusOr<OpenedKeys> OpenKeys(const std::string& name,
                                    const KeyOptions& options,
                                    uint64_t max_keys, uint64_t max_bytes) {
  std::error_code unknown;
  const bool is_file = name == "-" || std::filesystem::exists(name, unknown);
  const absl::StatusOr<const KeyGenerator*> generator = FindKeyGenerator(name);
  if (generator.ok()) {
    if (options != KeyOptions()) {
      return BadInput("%s is for key files, but '%s' is a generator",
                      options.ToFlags().front(), name);
    }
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
                            FileKeys::Read(reader, max_keys, max_bytes));
  std::cerr << keys->summary().ToString() << "\n";
  return OpenedKeys{.source = keys, .file = keys->summary()};
}

}  // namespace bloomlab
