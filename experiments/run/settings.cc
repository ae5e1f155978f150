#include "bloomlab/experiments/run/settings.h"

#include <set>

namespace bloomlab {
namespace {

// The values that `expand` makes of each item, each once.
template <class T, class Expand>
absl::StatusOr<std::vector<T>> Collect(const Settings& settings,
                                       std::string_view name, Expand expand) {
  std::vector<T> all;
  std::set<T> seen;
  for (const std::string& text : settings.Texts(name)) {
    const absl::StatusOr<std::vector<std::string>> items = SplitList(text);
    if (!items.ok()) return Settings::Error(name, items.status());
    for (const std::string& item : *items) {
      const absl::StatusOr<std::vector<T>> values = expand(item);
      if (!values.ok()) return Settings::Error(name, values.status());
      for (const T& value : *values) {
        if (seen.insert(value).second) all.push_back(value);
      }
      if (all.size() > kMaxRangeValues) {
        return Settings::Error(name, BadInput("more than %s values",
                                              FormatCount(kMaxRangeValues)));
      }
    }
  }
  return all;
}

absl::Status CheckBounds(std::string_view name, uint64_t value, uint64_t least,
                         uint64_t most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return Settings::Error(
      name, BadInput("%s is outside the limits, %s to %s", FormatCount(value),
                     FormatCount(least), FormatCount(most)));
}

}  // namespace

absl::Status Settings::Error(std::string_view name,
                             const absl::Status& status) {
  return WithContext(absl::StrFormat("--%s", name), status);
}

Settings Settings::Only(const std::vector<Option>& options) const {
  Settings chosen;
  for (const Option& option : options) {
    if (Has(option.key())) chosen.values[option.key()] = Texts(option.key());
  }
  return chosen;
}

const std::vector<std::string>& Settings::Texts(std::string_view name) const {
  static const auto& kNone = *new std::vector<std::string>;
  const auto found = values.find(name);
  return found == values.end() ? kNone : found->second;
}

std::string Settings::Text(std::string_view name,
                           std::string_view fallback) const {
  const std::vector<std::string>& texts = Texts(name);
  return texts.empty() ? std::string(fallback) : texts.front();
}

absl::StatusOr<std::optional<uint64_t>> Settings::GetCount(
    std::string_view name, uint64_t least, uint64_t most) const {
  BLOOMLAB_ASSIGN_OR_RETURN(const auto count, Get(name, ParseCount));
  if (count) BLOOMLAB_RETURN_IF_ERROR(CheckBounds(name, *count, least, most));
  return count;
}

absl::StatusOr<std::optional<int>> Settings::GetInt(std::string_view name,
                                                    int least, int most) const {
  return GetCount(name, least, most);
}

absl::StatusOr<std::vector<std::string>> Settings::GetAll(
    std::string_view name) const {
  return Collect<std::string>(*this, name, [](const std::string& item) {
    return std::vector<std::string>{item};
  });
}

absl::StatusOr<std::vector<double>> Settings::GetAll(
    std::string_view name, Parser<double> parse) const {
  return Collect<double>(*this, name, [&](const std::string& item) {
    return ParseRange(item, parse);
  });
}

absl::StatusOr<std::vector<uint64_t>> Settings::GetAll(std::string_view name,
                                                       CountParser parse,
                                                       uint64_t least,
                                                       uint64_t most) const {
  const auto expand = [&](const std::string& item) {
    return ParseRange(item, parse);
  };
  BLOOMLAB_ASSIGN_OR_RETURN(auto counts,
                            Collect<uint64_t>(*this, name, expand));
  for (const uint64_t count : counts) {
    BLOOMLAB_RETURN_IF_ERROR(CheckBounds(name, count, least, most));
  }
  return counts;
}

}  // namespace bloomlab
