// Recognises files that would be read without complaint, but not as their
// owner meant: a table taken line by line, say, or UTF-16 taken as bytes.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "bloomlab/bench/keys/files/key_reader.h"

namespace bloomlab {

// `head` is the start of the file, unpacked. The error names the cause and the
// fix. A stated type overrules guesses, but not a format's signature.
absl::Status CheckFileKind(const std::string& name, std::string_view head,
                           std::optional<KeyType> type);

}  // namespace bloomlab
