// For the tests and fuzzers of the file formats.

#pragma once

#include <cstdint>
#include <cstring>
#include <istream>
#include <sstream>
#include <string>

#include "bloomlab/hashing/internal/xxhash.h"

namespace bloomlab {

// Bytes as a file gives them or, unable to seek, as a pipe does.
class TestStream : public std::istream {
 public:
  TestStream(const std::string& bytes, bool is_pipe)
      : std::istream(nullptr), file_(bytes), pipe_(bytes) {
    rdbuf(is_pipe ? &pipe_ : &file_);
  }

 private:
  struct Pipe : std::stringbuf {
    using std::stringbuf::stringbuf;
    pos_type seekoff(off_type, seekdir, openmode) override { return -1; }
  };

  std::stringbuf file_;
  Pipe pipe_;
};

template <class T>
void Overwrite(std::string& file, size_t offset, T value) {
  std::memcpy(&file[offset], &value, sizeof(value));
}

// Makes an altered filter file pass its checksums, as docs/filter-files.md
// says.
inline void Reseal(std::string& file) {
  Overwrite(file, 112, XXH3_64bits(file.data() + 128, file.size() - 128));
  Overwrite(file, 120, XXH3_64bits(file.data(), 120));
}

}  // namespace bloomlab
