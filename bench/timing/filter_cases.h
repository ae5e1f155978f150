// The timed cases behind filter_timing.h: what a lap of each operation does,
// and how its answers are checked.

#pragma once

#include <vector>

#include "bloomlab/bench/timing/contender.h"
#include "bloomlab/bench/timing/filter_timing.h"
#include "bloomlab/bench/timing/timing.h"
#include "bloomlab/bench/timing/workload.h"

namespace bloomlab {

// Each repetition leaves the contender holding the workload's members.
TimedCase InsertCase(Contender& contender, Workload& workload,
                     const Task& task);

// The contender must hold the members.
TimedCase LookupCase(const Contender& contender, Workload& workload,
                     const Task& task);

TimedCase HashCase(Contender& contender, Workload& workload, const Task& task);

}  // namespace bloomlab
