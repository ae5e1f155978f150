#include "bloomlab/filters/bulk_insert.h"

#include <algorithm>
#include <thread>
#include <vector>

namespace bloomlab {

void InsertAtomically(const Kernels& kernels, const Draws& draws, KeyBatch keys,
                      uint64_t* words) {
  kernels.visit(draws, keys, words,
                [words](size_t, uint64_t word, uint64_t mask) {
                  __atomic_fetch_or(words + word, mask, __ATOMIC_RELAXED);
                });
}

void BulkInsert(const Kernels& kernels, const Draws& draws, KeyBatch keys,
                std::span<uint64_t> words, int num_threads) {
  if (num_threads == 1) return kernels.insert(draws, keys, words.data());
  const size_t count = num_threads > 0
                           ? num_threads
                           : std::max(1U, std::thread::hardware_concurrency());
  const size_t share = (keys.size() + count - 1) / count;
  std::vector<std::jthread> threads;
  for (size_t first = 0; first < keys.size(); first += share) {
    threads.emplace_back([&, first] {
      InsertAtomically(kernels, draws, keys.Slice(first, share), words.data());
    });
  }
}

}  // namespace bloomlab
