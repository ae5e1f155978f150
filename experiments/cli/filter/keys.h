// Keys in and out of the `filter` commands.

#pragma once

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "bloomlab/bench/keys/files/key_reader.h"
#include "bloomlab/experiments/cli/command.h"

namespace bloomlab {

// Opens KEYS as the type that the filter in FILE holds. Taking "42" for 42, or
// the reverse, would deny every key.
absl::StatusOr<KeyReader> OpenKeysOfFilter(const Arguments& arguments,
                                           KeyKind stored);

// Prints each key whose answer is `wanted`, one per line. If `answer` fails,
// its answers are still printed first.
absl::Status PrintKeys(
    KeyReader& reader, bool wanted,
    absl::FunctionRef<absl::Status(KeyBatch, std::span<bool>)> answer);

}  // namespace bloomlab
