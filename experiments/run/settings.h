// Named values as a user wrote them, on the command line or in a suite file.
//
//   BLOOMLAB_ASSIGN_OR_RETURN(std::optional<uint64_t> n,
//                             settings.Get("n", ParseCount));
//   BLOOMLAB_ASSIGN_OR_RETURN(std::vector<uint64_t> ks,
//                             settings.GetAll("k", ParseCount));
//
// Names have no leading dashes. An error names the setting.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/text/numbers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {

// What a command accepts. "--name" is an option, and "NAME" is positional.
struct Option {
  enum Kind : uint8_t {
    kValue,  // One value.
    kList,   // May be repeated; as a positional, takes all that remain.
    kFlag,   // No value.
  };

  std::string name;
  std::string value;  // For the help, as in "--fpr F".
  std::string help;
  Kind kind = kValue;
  bool required = false;

  // The name in Settings and in suite files.
  std::string key() const { return name.substr(name.find_first_not_of('-')); }
};

struct Settings {
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  bool Has(std::string_view name) const { return values.contains(name); }
  // Those of the settings that are among `options`.
  Settings Only(const std::vector<Option>& options) const;
  // The texts as given; none if the setting is absent.
  const std::vector<std::string>& Texts(std::string_view name) const;
  // The text of a setting that takes one value.
  std::string Text(std::string_view name, std::string_view fallback = {}) const;

  // The one value, if given.
  template <class T>
  absl::StatusOr<std::optional<T>> Get(std::string_view name,
                                       Parser<T> parse) const {
    if (!Has(name)) return std::optional<T>();
    absl::StatusOr<T> value = parse(Text(name));
    if (!value.ok()) return Error(name, value.status());
    return std::optional<T>(*std::move(value));
  }

  // The one value, if given: a count from `least` to `most`.
  absl::StatusOr<std::optional<uint64_t>> GetCount(std::string_view name,
                                                   uint64_t least,
                                                   uint64_t most) const;
  absl::StatusOr<std::optional<int>> GetInt(std::string_view name, int least,
                                            int most) const;

  // The items of comma-separated lists, each once, in the order given.
  absl::StatusOr<std::vector<std::string>> GetAll(std::string_view name) const;
  // The same with ranges expanded. Counts must lie from `least` to `most`.
  absl::StatusOr<std::vector<double>> GetAll(std::string_view name,
                                             Parser<double> parse) const;
  absl::StatusOr<std::vector<uint64_t>> GetAll(
      std::string_view name, CountParser parse, uint64_t least = 0,
      uint64_t most = UINT64_MAX) const;

  // "--name: message"
  static absl::Status Error(std::string_view name, const absl::Status& status);

  friend auto operator<=>(const Settings&, const Settings&) = default;
};

}  // namespace bloomlab
