#include "bloomlab/filters/internal/bit_array.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "absl/strings/str_format.h"

namespace bloomlab {
namespace {

constexpr size_t kLineBytes = 64;
constexpr size_t kPageBytes = size_t{64} << 10;  // The largest in common use.
constexpr size_t kHugePageBytes = size_t{2} << 20;

size_t RoundUp(size_t size, size_t step) {
  return (size + step - 1) / step * step;
}

// Fresh pages are zero already, and take no memory until they are touched.
void* MapHugePages(size_t bytes) {
  void* mapped = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t slack = RoundUp(address, kHugePageBytes) - address;
  char* aligned = static_cast<char*>(mapped) + slack;
  if (slack != 0) munmap(mapped, slack);
  munmap(aligned + bytes, kHugePageBytes - slack);
#ifdef MADV_HUGEPAGE
  madvise(aligned, bytes, MADV_HUGEPAGE);
#endif
  return aligned;
}

}  // namespace

absl::StatusOr<BitArray> BitArray::Create(uint64_t num_bits) {
  const size_t num_words = RoundUp(num_bits, 64) / 64;
  const size_t bytes = RoundUp(num_words * sizeof(uint64_t), kLineBytes);
  if (bytes >= kHugePageBytes) {
    const size_t mapped_bytes = RoundUp(bytes, kPageBytes);
    if (void* memory = MapHugePages(mapped_bytes)) {
      return BitArray(memory, num_words, mapped_bytes);
    }
  } else if (void* memory = std::aligned_alloc(kLineBytes, bytes)) {
    return BitArray(std::memset(memory, 0, bytes), num_words, 0);
  }
  return absl::ResourceExhaustedError(
      absl::StrFormat("not enough memory for a filter of %d bytes", bytes));
}

void BitArray::Release::operator()(uint64_t* words) const {
  if (mapped_bytes == kBorrowed) return;
  if (mapped_bytes != 0) {
    munmap(words, mapped_bytes);
  } else {
    std::free(words);
  }
}

}  // namespace bloomlab
