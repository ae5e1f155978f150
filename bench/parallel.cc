#include "bloomlab/bench/parallel.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "bloomlab/bench/machine.h"

namespace bloomlab {

int NumCores() {
  static const auto cores = static_cast<int>(
      std::clamp<uint64_t>(ReadAllowance().cores, 1, kMaxThreads));
  return cores;
}

absl::Status ParallelFor(size_t count, int num_threads,
                         const std::function<absl::Status(size_t)>& job) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  absl::Status first_error;
  const auto work = [&] {
    for (size_t i = next++; i < count; i = next++) {
      if (const absl::Status status = job(i); !status.ok()) {
        const std::scoped_lock lock(mutex);
        first_error.Update(status);
        next = count;
      }
    }
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < std::min<size_t>(count, num_threads)) {
      helpers.emplace_back(work);
    }
  } catch (const std::system_error&) {
    // The threads that did start do all the work.
  }
  work();
  helpers.clear();
  return first_error;
}

}  // namespace bloomlab
