// Inserts the bytes of doubles and structs, which an optimiser may reorder if a
// hash reads them as integers. Exits with 1 if a key is lost.

#ifdef XXHASH_FIRST
#define XXH_INLINE_ALL
#include <xxhash.h>
#endif

#include <string>

#include "bloomlab/filters/typed_filter.h"

namespace {

template <size_t kCount>
struct Floats {
  float values[kCount];
};

template <class Key>
[[gnu::always_inline]] inline Key MakeKey(int i) {
  if constexpr (std::is_same_v<Key, double>) {
    return i / 3.0;
  } else {
    Key key;
    for (float& value : key.values) value = static_cast<float>(i++) / 3;
    return key;
  }
}

template <class Hash, class Key>
bool FindsAll() {
  constexpr int kCount = 3000;
  auto filter =
      bloomlab::TypedFilter<bloomlab::typed::Split512, 8, Hash>::Create(
          {.num_keys = kCount, .fpr = 0.001})
          .value();
  for (int i = 0; i < kCount; ++i) {
    const Key key = MakeKey<Key>(i);
    filter.Insert({reinterpret_cast<const char*>(&key), sizeof(key)});
  }
  for (int i = 0; i < kCount; ++i) {
    const Key key = MakeKey<Key>(i);
    if (!filter.dynamic().MayContain(
            std::string(reinterpret_cast<const char*>(&key), sizeof(key)))) {
      return false;
    }
  }
  return true;
}

template <class... Hash>
bool AllFindAll() {
  return (... &&
          (FindsAll<Hash, double>() && FindsAll<Hash, Floats<3>>() &&
           FindsAll<Hash, Floats<10>>() && FindsAll<Hash, Floats<70>>()));
}

}  // namespace

int main() {
  namespace typed = bloomlab::typed;
  return AllFindAll<typed::Xxh3, typed::Xxh64, typed::Aes, typed::FoldMul,
                    typed::Wyhash, typed::Murmur3>()
             ? 0
             : 1;
}
