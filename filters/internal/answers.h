// The answers to a batch of keys, one bool each.

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "bloomlab/hashing/internal/status.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

inline absl::Status CheckRoom(size_t num_keys, std::span<bool> found) {
  if (found.size() == num_keys) return absl::OkStatus();
  return BadInput("there are %d keys, but %d places for their answers",
                  num_keys, found.size());
}

// How many answers of look_up(some keys, found) are true, over all the keys.
template <class LookUp>
size_t CountFound(KeyBatch keys, const LookUp& look_up) {
  std::array<bool, 8192> answers;
  size_t count = 0;
  for (size_t first = 0; first < keys.size(); first += answers.size()) {
    const KeyBatch run = keys.Slice(first, answers.size());
    const std::span found(answers.data(), run.size());
    look_up(run, found);
    uint16_t in_run = 0;  // 16 bits, so that the sum vectorises well.
    for (const bool& answer : found) in_run += std::bit_cast<uint8_t>(answer);
    count += in_run;
  }
  return count;
}

}  // namespace bloomlab
