// Recognises files that would be read without an error, but not as their owner
// meant: a table taken line by line, say, or UTF-16 taken as bytes. `head` is
// the start of the file, unpacked. An error names the cause and the fix.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "bloomlab/bench/keys/files/key_format.h"

namespace bloomlab {

// Refuses other file formats and encodings.
absl::Status CheckSignature(const std::string& name, std::string_view head,
                            const KeyFormat& format);

// Refuses lines that are records, of which a key is only a part.
absl::Status CheckLinesAreKeys(const std::string& name, std::string_view head,
                               const KeyFormat& format);

}  // namespace bloomlab
