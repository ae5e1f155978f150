// The key sources of a run. Each is opened once for each way of reading it.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "bloomlab/experiments/run/key_input.h"
#include "bloomlab/experiments/run/settings.h"

namespace bloomlab {

class KeyCache {
 public:
  // The files that `paths` names are read from there instead.
  explicit KeyCache(std::map<std::string, std::string> paths = {})
      : paths_(std::move(paths)) {}

  // Makes a source of the caller's available under its name.
  void Add(const std::shared_ptr<const KeySource>& source);

  // A generator, or a file read as the grid's KeyFlags() say, of which the
  // first call keeps a sample of `max_keys`. It lives as long as the cache.
  absl::StatusOr<const OpenedKeys*> Open(
      const std::string& name, const Settings& grid,
      uint64_t max_keys = kDefaultSampleKeys);

  // Of each file that was opened: one checksum for each way it was read.
  const std::map<std::string, std::string>& checksums() const {
    return checksums_;
  }

 private:
  std::map<std::string, std::string> paths_;
  std::map<std::pair<std::string, Settings>, OpenedKeys> opened_;
  std::map<std::string, std::string> checksums_;
};

}  // namespace bloomlab
