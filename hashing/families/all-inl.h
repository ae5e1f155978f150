// The hash families, in lists that are compiled apart. To add one, write a file
// in this folder (see internal/family.h), include it here and put it in a list.

#if defined(BLOOMLAB_HASHING_FAMILIES_ALL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOOMLAB_HASHING_FAMILIES_ALL_INL_H_
#undef BLOOMLAB_HASHING_FAMILIES_ALL_INL_H_
#else
#define BLOOMLAB_HASHING_FAMILIES_ALL_INL_H_
#endif

#include "bloomlab/hashing/families/absl-inl.h"
#include "bloomlab/hashing/families/aes-inl.h"
#include "bloomlab/hashing/families/carter_wegman-inl.h"
#include "bloomlab/hashing/families/crc32-inl.h"
#include "bloomlab/hashing/families/division-inl.h"
#include "bloomlab/hashing/families/fnv1a-inl.h"
#include "bloomlab/hashing/families/foldmul-inl.h"
#include "bloomlab/hashing/families/multiply_shift-inl.h"
#include "bloomlab/hashing/families/murmur3-inl.h"
#include "bloomlab/hashing/families/std-inl.h"
#include "bloomlab/hashing/families/tabulation-inl.h"
#include "bloomlab/hashing/families/wyhash-inl.h"
#include "bloomlab/hashing/families/xxh3-inl.h"
#include "bloomlab/hashing/families/xxh64-inl.h"

namespace bloomlab::HWY_NAMESPACE {

using PublishedHashes = TypeList<Xxh3, Xxh64, Murmur3, Wyhash>;
using OwnHashes = TypeList<FoldMul, Aes>;
using SimpleHashes = TypeList<Fnv1a, Crc32, MultiplyShift, Tabulation, StdHash,
                              AbslHash, Division, DivisionSmall, CarterWegman>;
using RetiredHashes = TypeList<WyhashV1, FoldMulV1, AesV1>;

}  // namespace bloomlab::HWY_NAMESPACE

#endif  // BLOOMLAB_HASHING_FAMILIES_ALL_INL_H_
