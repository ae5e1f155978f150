#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/statusor.h"

namespace bloomlab {

// Zeroed words in whole, aligned cache lines. From 2 MiB on they ask for huge
// pages, without which most probes of a large filter would miss the TLB.
class BitArray {
 public:
  // Fails when memory is short.
  static absl::StatusOr<BitArray> Create(uint64_t num_bits);

  // Words that another owns. Only a const Filter may hold them.
  static BitArray Borrow(std::span<const uint64_t> words) {
    return {const_cast<uint64_t*>(words.data()), words.size(), kBorrowed};
  }

  std::span<const uint64_t> words() const { return {words_.get(), size_}; }
  std::span<uint64_t> words() { return {words_.get(), size_}; }

 private:
  static constexpr size_t kBorrowed = SIZE_MAX;

  struct Release {
    size_t mapped_bytes;  // Or 0 for the heap, or kBorrowed.
    void operator()(uint64_t* words) const;
  };

  BitArray(void* memory, size_t size, size_t mapped_bytes)
      : words_(static_cast<uint64_t*>(memory), Release{mapped_bytes}),
        size_(size) {}

  std::unique_ptr<uint64_t, Release> words_;
  size_t size_;
};

}  // namespace bloomlab
