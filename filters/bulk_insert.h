// Inserting very many keys, or on several threads. The bytes are always those
// that the insert kernel alone would write.

#ifndef BLOOMLAB_FILTERS_BULK_INSERT_H_
#define BLOOMLAB_FILTERS_BULK_INSERT_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "bloomlab/filters/kernels.h"

namespace bloomlab {

// The most that BulkInsert allocates. If that fails, it does without.
inline constexpr size_t kMaxScratchBytes = size_t{256} << 20;

// On all cores for num_threads = 0.
void BulkInsert(const Kernels& kernels, const Draws& draws, KeyBatch keys,
                std::span<uint64_t> words, int num_threads);

// Loses no bit when other threads do the same.
void InsertAtomically(const Kernels& kernels, const Draws& draws, KeyBatch keys,
                      uint64_t* words);

}  // namespace bloomlab

#endif  // BLOOMLAB_FILTERS_BULK_INSERT_H_
