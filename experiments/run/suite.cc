#include "bloomlab/experiments/run/suite.h"

#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "bloomlab/experiments/run/files.h"

namespace bloomlab {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxSuiteBytes = 16'000'000;
constexpr const char* kSizeKeys[] = {"m", "bits-per-key", "fpr"};

absl::StatusOr<std::string> TextOf(const toml::node& node) {
  if (node.is_string()) return node.ref<std::string>();
  if (node.is_integer()) return std::to_string(node.ref<int64_t>());
  if (node.is_floating_point()) return FormatExact(node.ref<double>());
  if (node.is_boolean()) return node.ref<bool>() ? "true" : "false";
  return BadInput("expected a number, a string or an array of them");
}

absl::StatusOr<std::vector<std::string>> TextsOf(const toml::node& node,
                                                 const Option& key) {
  std::vector<std::string> texts;
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) {
      BLOOMLAB_ASSIGN_OR_RETURN(texts.emplace_back(), TextOf(item));
    }
  } else {
    BLOOMLAB_ASSIGN_OR_RETURN(texts.emplace_back(), TextOf(node));
  }
  if (texts.empty()) return BadInput("the array is empty");
  if (texts.size() > 1 && key.kind != Option::kList) {
    return BadInput("expected one value");
  }
  return texts;
}

absl::Status ReadSetting(std::string name, const toml::node& node,
                         const std::vector<Option>& keys, Settings& settings) {
  std::ranges::replace(name, '_', '-');
  std::vector<std::string> known = {"description", "grid"};
  for (const Option& key : keys) {
    known.push_back(key.key());
    if (key.key() != name) continue;
    if (settings.Has(name)) return BadInput("%s is set twice", name);
    absl::StatusOr<std::vector<std::string>> texts = TextsOf(node, key);
    if (!texts.ok()) return WithContext(name, texts.status());
    settings.values[name] = *std::move(texts);
    return absl::OkStatus();
  }
  if (name == "description" || name == "grid") {
    return BadInput(
        "a suite has one description, a string at the top, and each grid "
        "starts with [[grid]]");
  }
  return UnknownName("key", name, known);
}

absl::StatusOr<Settings> ReadSettings(const toml::table& table,
                                      std::vector<Option> keys) {
  keys.push_back({"name", "", ""});
  Settings settings;
  for (const auto& [name, node] : table) {
    BLOOMLAB_RETURN_IF_ERROR(WithContext(
        absl::StrFormat("line %d", node.source().begin.line),
        ReadSetting(std::string(name.str()), node, keys, settings)));
  }
  return settings;
}

// Where N is given, a size in `top` replaces any kind of size in `base`.
Settings Overlay(Settings base, const Settings& top) {
  const auto in_top = [&](const char* key) { return top.Has(key); };
  if ((base.Has("n") || top.Has("n")) &&
      std::ranges::any_of(kSizeKeys, in_top)) {
    for (const char* key : kSizeKeys) base.values.erase(key);
  }
  for (const auto& [name, texts] : top.values) base.values[name] = texts;
  if (top.Has("queries") != top.Has("precision")) {
    base.values.erase(top.Has("queries") ? "precision" : "queries");
  }
  return base;
}

absl::StatusOr<toml::table> ParseToml(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.find('\0') != std::string_view::npos) {
    return BadInput("this is UTF-16 or binary; save it as UTF-8");
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return BadInput(
        "line %d: %s (a suite is TOML in UTF-8; names, ranges and units need "
        "straight quotes, as in k = \"1..12\")",
        error.source().begin.line, error.description());
  }
}

absl::StatusOr<Suite> ParseSuite(std::string_view text,
                                 const std::vector<Option>& keys) {
  BLOOMLAB_ASSIGN_OR_RETURN(toml::table top, ParseToml(text));
  Suite suite;
  if (top["description"].is_string()) {
    suite.description = top["description"].value_or("");
    top.erase("description");
  }
  toml::array grids;
  if (top["grid"].is_array_of_tables()) {
    grids = std::move(*top["grid"].as_array());
    top.erase("grid");
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const Settings shared, ReadSettings(top, keys));
  for (const toml::node& grid : grids) {
    BLOOMLAB_ASSIGN_OR_RETURN(const Settings own,
                              ReadSettings(*grid.as_table(), keys));
    suite.grids.push_back(Overlay(shared, own));
  }
  if (suite.grids.empty()) suite.grids.push_back(shared);
  return suite;
}

absl::StatusOr<Suite> FindSuite(std::string_view command,
                                const std::string& name,
                                const std::vector<Option>& keys) {
  std::vector<std::string> known;
  for (const BuiltInSuite& suite : BuiltInSuites()) {
    if (suite.command != command) continue;
    if (suite.name == name) return ParseSuite(suite.toml, keys);
    known.emplace_back(suite.name);
  }
  if (std::error_code error; name.find_first_of("./") == std::string::npos &&
                             !fs::exists(name, error)) {
    return UnknownName("suite", name, known);
  }
  BLOOMLAB_ASSIGN_OR_RETURN(const std::string text,
                            ReadFile(name, kMaxSuiteBytes));
  absl::StatusOr<Suite> suite = ParseSuite(text, keys);
  if (!suite.ok()) return WithContext(name, suite.status());
  for (Settings& grid : suite->grids) {
    if (!grid.Has("keys")) continue;
    for (std::string& file : grid.values["keys"]) {
      const fs::path beside = fs::path(name).parent_path() / file;
      if (std::error_code error; fs::is_regular_file(beside, error))
        file = beside;
    }
  }
  return suite;
}

}  // namespace

std::string BuiltInSuite::description() const {
  return toml::parse(toml)["description"].value_or("");
}

absl::StatusOr<Suite> LoadSuite(std::string_view command,
                                const Settings& arguments,
                                const std::vector<Option>& keys) {
  Suite suite = {.name = {}, .description = {}, .grids = {Settings()}};
  if (arguments.Has("SUITE")) {
    BLOOMLAB_ASSIGN_OR_RETURN(
        suite, FindSuite(command, arguments.Text("SUITE"), keys));
    suite.name = fs::path(arguments.Text("SUITE")).stem();
  }
  const Settings flags = arguments.Only(keys);
  for (Settings& grid : suite.grids) grid = Overlay(std::move(grid), flags);
  return suite;
}

nlohmann::json SuiteToJson(const Suite& suite) {
  nlohmann::json run = {{"suite", suite.name},
                        {"description", suite.description}};
  for (const Settings& grid : suite.grids) run["grids"].push_back(grid.values);
  return run;
}

absl::StatusOr<Suite> SuiteFromJson(const nlohmann::json& run) {
  try {
    Suite suite;
    run.at("suite").get_to(suite.name);
    run.at("description").get_to(suite.description);
    for (const nlohmann::json& grid : run.at("grids")) {
      grid.get_to(suite.grids.emplace_back().values);
    }
    return suite;
  } catch (const nlohmann::json::exception& error) {
    return BadInput("the manifest is damaged: %s", error.what());
  }
}

}  // namespace bloomlab
