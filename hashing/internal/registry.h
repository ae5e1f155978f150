#pragma once

#include <deque>

#include "bloomlab/hashing/hash.h"

namespace bloomlab {

// The families in hashing/families/, the default first.
std::deque<Hash> BuiltInHashes();

}  // namespace bloomlab
