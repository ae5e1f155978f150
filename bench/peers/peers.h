// Other libraries' filters, and our typed filter, which like them is compiled
// with the user's flags. Each is a module in peers/ beside the program, loaded
// only if this CPU can run it, so the program itself runs anywhere.

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bloomlab/bench/timing/contender.h"

namespace bloomlab {

// The `target` of what is compiled with -march=native.
inline constexpr char kNativeTarget[] = "native";

struct Entrant {
  ContenderFactory make;
  std::vector<Api> apis;
};

// What a module exports. It adds each of its filters that could win the case.
extern "C" [[gnu::visibility("default")]] void BloomlabAddEntrants(
    std::string_view case_name, bool string_keys,
    std::vector<Entrant>& entrants);

class Peers {
 public:
  Peers();  // Loads the modules, which stay for the life of the process.

  void AddEntrants(std::string_view case_name, bool string_keys,
                   std::vector<Entrant>& entrants) const;

  // For each module its version, or "absent: " and why.
  const std::map<std::string, std::string>& versions() const {
    return versions_;
  }

 private:
  std::vector<decltype(&BloomlabAddEntrants)> modules_;
  std::map<std::string, std::string> versions_;
};

}  // namespace bloomlab
