// Most schedules that are checked are right, and plain: runs, records and waits on a few streams. Four streams' clocks
// fit one vector register, so a pass without branches proves them. It reports no fault: Analysis decides all the rest.
#pragma once

#include <optional>

#include "model/schedule.h"

namespace fenceline::checking {

struct PlainCounts {
  uint32_t streams = 0;
  uint32_t waits = 0;
};

// Absent if the schedule is not plain, or not right.
std::optional<PlainCounts> quick_proof(const Schedule& schedule);

}  // namespace fenceline::checking
