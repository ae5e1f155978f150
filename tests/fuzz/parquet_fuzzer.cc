// Any bytes, from a file and from a pipe: both must give the same answer, and a
// filter must consist of exactly the bytes after the header.

#include <cstdlib>

#include "bloomlab/filters/internal/stored_bits.h"
#include "bloomlab/filters/parquet.h"
#include "bloomlab/tests/filters/forged_files.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(data, data + size);
  bloomlab::TestStream file(bytes, /*is_pipe=*/false);
  bloomlab::TestStream pipe(bytes, /*is_pipe=*/true);
  const auto from_file = bloomlab::ImportParquet(file);
  const auto from_pipe = bloomlab::ImportParquet(pipe);
  if (from_file.status() != from_pipe.status()) std::abort();
  if (from_file.ok() && !(bytes.ends_with(StoredBits(*from_file)) &&
                          StoredBits(*from_file) == StoredBits(*from_pipe))) {
    std::abort();
  }
  return 0;
}
