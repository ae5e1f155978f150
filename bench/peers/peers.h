// Other libraries' filters, and our typed filter, which like them is compiled
// with the user's flags. Each is a module in peers/ beside the program, loaded
// only if this CPU can run it, so the program itself runs anywhere.

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bloomlab/bench/timing/adapter_type.h"

namespace bloomlab {

// What a module exports. It adds each of its filters that could win the case,
// as a spec of an AdapterType and without a size.
extern "C" [[gnu::visibility("default")]] void BloomlabAddPeers(
    std::string_view case_name, bool string_keys,
    std::vector<FilterSpec>& specs);

struct Peers {
  std::vector<decltype(&BloomlabAddPeers)> modules;
  // For each module its version, or "absent: " and why.
  std::map<std::string, std::string> versions;
};

// The modules stay loaded for the life of the process.
Peers LoadPeers();

}  // namespace bloomlab
