// A filter that can be timed: one of ours, or a peer's behind an adapter.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "bloomlab/filters/filter_type.h"
#include "bloomlab/hashing/key_batch.h"

namespace bloomlab {

inline constexpr char kOwnLibrary[] = "bloomlab";

struct Identity {
  std::string library;
  std::string layout;
  std::string hash;
  std::string scheme;
  std::string target;
  uint64_t num_bits;
  int k;
  int hash_bits = 64;
};

class Contender {
 public:
  explicit Contender(Identity identity) : identity_(std::move(identity)) {}
  virtual ~Contender() = default;

  const Identity& identity() const { return identity_; }

  // The F that its own library expects.
  virtual double ModelFpr(uint64_t num_keys) const = 0;

  virtual void Clear() = 0;
  virtual void Insert(KeyBatch keys, Api api) = 0;
  virtual void Lookup(KeyBatch keys, Api api, bool* found) const = 0;

  // Whether inserts and lookups of these keys touch just the bits that its hash
  // selects, so that an F far from the model is the hash's doing. May leave
  // any contents behind.
  virtual bool FollowsItsHash(KeyBatch /*absent_keys*/) { return false; }

 private:
  Identity identity_;
};

// Makes an empty filter of at most this size.
using ContenderFactory =
    std::function<absl::StatusOr<std::unique_ptr<Contender>>(
        uint64_t num_bits)>;

}  // namespace bloomlab
