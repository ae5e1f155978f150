#ifndef BLOOMLAB_HASHING_REGISTRY_H_
#define BLOOMLAB_HASHING_REGISTRY_H_

#include <deque>

#include "bloomlab/hashing/hash.h"

namespace bloomlab {

// The families in hashing/families/, the default first.
std::deque<Hash> BuiltInHashes();

}  // namespace bloomlab

#endif  // BLOOMLAB_HASHING_REGISTRY_H_
