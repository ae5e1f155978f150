// Errors: every factory and parser returns an absl::Status or StatusOr whose
// message names the cause and can be shown to a user as it is.

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"

#define BLOOMLAB_RETURN_IF_ERROR(expression)                                   \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

// BLOOMLAB_ASSIGN_OR_RETURN(const Hash* hash, FindHash(name));
#define BLOOMLAB_ASSIGN_OR_RETURN(target, ...) \
  BLOOMLAB_ASSIGN_VIA_(BLOOMLAB_JOIN_(result_, __LINE__), target, __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarations.
#define BLOOMLAB_ASSIGN_VIA_(result, target, ...) \
  auto result = (__VA_ARGS__);                    \
  if (!result.ok()) return result.status();       \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define BLOOMLAB_JOIN_(a, b) BLOOMLAB_PASTE_(a, b)
#define BLOOMLAB_PASTE_(a, b) a##b

namespace bloomlab {

// An InvalidArgument status with a printf-style message.
template <class... Args>
absl::Status BadInput(const absl::FormatSpec<Args...>& format,
                      const Args&... args) {
  return absl::InvalidArgumentError(absl::StrFormat(format, args...));
}

// The same status, with "context: " before its message.
absl::Status WithContext(std::string_view context, const absl::Status& status);

// "unknown hash 'xx3'; did you mean 'xxh3'? Choose from: ..."
absl::Status UnknownName(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known);

// The one of these pointers whose `name` is given, or else UnknownName.
template <class Named>
absl::StatusOr<Named*> FindByName(std::string_view kind, std::string_view name,
                                  const std::vector<Named*>& all) {
  std::vector<std::string> known;
  for (Named* named : all) {
    if (named->name == name) return named;
    known.emplace_back(named->name);
  }
  return UnknownName(kind, name, known);
}

// Refuses a name that would not fit a filter file or need quoting in a command.
absl::Status CheckName(std::string_view kind, std::string_view name,
                       size_t max_size);

}  // namespace bloomlab
