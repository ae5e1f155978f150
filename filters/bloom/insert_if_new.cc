// Filter::InsertIfNew. A batch is first looked up, which brings its cache lines
// near at the batch kernel's speed. Only the keys that were absent then go in,
// one by one, so that a repeat within the batch is seen.

#include <algorithm>
#include <array>

#include "bloomlab/filters/bloom/kernels/kernels.h"
#include "bloomlab/filters/filter.h"
#include "bloomlab/filters/internal/answers.h"
#include "bloomlab/hashing/internal/status.h"

namespace bloomlab {
namespace {

// Few enough for their lines to stay in L2 between the two steps.
constexpr size_t kTile = 2048;

template <class Key>
bool InsertOneIfNew(const Core& core, Key key) {
  const KeyCalls<Key>& calls = CallsFor<Key>(core);
  if (core.draws.strategy().scheme != Scheme::kRemix) {
    if (calls.lookup(core, key)) return false;
    calls.insert(core, key);
    return true;
  }
  const uint64_t hash = calls.hash(core, key);
  const uint16_t first = 0;
  bool is_new = false;
  core.kernels->insert_hashes_if_new(core, &hash, {&first, 1}, &is_new);
  return is_new;
}

void InsertTileIfNew(const Core& core, KeyBatch keys, bool* is_new) {
  std::array<uint64_t, kTile> hashes;
  core.draws.hash()(keys, hashes.data());
  core.kernels->lookup(Draws(core.draws.ranges(), core.draws.target()),
                       std::span(hashes.data(), keys.size()), core.words,
                       is_new);
  std::array<uint16_t, kTile> absent;
  size_t count = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    absent[count] = static_cast<uint16_t>(i);
    count += !std::exchange(is_new[i], false);
  }
  core.kernels->insert_hashes_if_new(core, hashes.data(),
                                     {absent.data(), count}, is_new);
}

}  // namespace

bool Filter::InsertIfNew(uint64_t key) { return InsertOneIfNew(core_, key); }
bool Filter::InsertIfNew(std::string_view key) {
  return InsertOneIfNew(core_, key);
}

absl::Status Filter::InsertIfNew(const AnyKeys& keys, std::span<bool> is_new) {
  BLOOMLAB_RETURN_IF_ERROR(CheckRoom(keys.size(), is_new));
  bool* next = is_new.data();
  keys.ForEachBatch(core_.draws, [&](KeyBatch batch) {
    if (strategy().scheme != Scheme::kRemix) {
      return batch.ForEach([&](auto key) { *next++ = InsertIfNew(key); });
    }
    for (size_t first = 0; first < batch.size(); first += kTile)
      InsertTileIfNew(core_, batch.Slice(first, kTile), next + first);
    next += batch.size();
  });
  return absl::OkStatus();
}

}  // namespace bloomlab
