#ifndef BLOOMLAB_EXPERIMENTS_CLI_KEY_FLAGS_H_
#define BLOOMLAB_EXPERIMENTS_CLI_KEY_FLAGS_H_

#include "bloomlab/experiments/key_input.h"

namespace bloomlab {

// Adds --key-type and --column to a command that reads key files.
template <class Command>
void AddKeyFlags(Command& command, KeyOptions& options) {
  command.add_option("--key-type", options.type,
                     "What a key file holds: text (one key a line; the "
                     "default), u64 (one decimal integer a line) or binary "
                     "(raw little-endian 64-bit integers)");
  command.add_option("--column", options.column,
                     "Take the keys from this column of a CSV, TSV or Parquet "
                     "table");
}

}  // namespace bloomlab

#endif  // BLOOMLAB_EXPERIMENTS_CLI_KEY_FLAGS_H_
