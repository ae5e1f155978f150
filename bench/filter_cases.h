// The timed cases behind filter_timing.h: what a lap of each operation does,
// and how its answers are checked.

#ifndef BLOOMLAB_BENCH_FILTER_CASES_H_
#define BLOOMLAB_BENCH_FILTER_CASES_H_

#include <vector>

#include "bloomlab/bench/contender.h"
#include "bloomlab/bench/filter_timing.h"
#include "bloomlab/bench/timing.h"
#include "bloomlab/bench/workload.h"

namespace bloomlab {

// Each repetition leaves the contender holding the workload's members.
TimedCase InsertCase(Contender& contender, Workload& workload,
                     const Task& task);

// The contender must hold the members.
TimedCase LookupCase(const Contender& contender, Workload& workload,
                     const Task& task);

TimedCase HashCase(Contender& contender, Workload& workload, const Task& task);

}  // namespace bloomlab

#endif  // BLOOMLAB_BENCH_FILTER_CASES_H_
