// Inserting very many keys, or on several threads. The bytes are always those
// that the insert kernel alone would write.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bloomlab/filters/any_keys.h"
#include "bloomlab/filters/bloom/kernels/kernels.h"

namespace bloomlab {

// The most that BulkInsert allocates. If that fails, it does without.
inline constexpr size_t kMaxScratchBytes = size_t{256} << 20;

// Fewer keys than this gain nothing from BulkInsert, or from one more thread.
inline constexpr size_t kMinBulkKeys = size_t{1} << 16;

// On all cores for num_threads = 0.
void BulkInsert(const Kernels& kernels, const Draws& draws, const AnyKeys& keys,
                std::span<uint64_t> words, int num_threads);

// Loses no bit when other threads do the same.
void InsertAtomically(const Kernels& kernels, const Draws& draws,
                      const AnyKeys& keys, uint64_t* words);

}  // namespace bloomlab
