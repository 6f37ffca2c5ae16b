// Most schedules that are checked are right, and plain: runs, records and waits on four streams. Their clocks fit one
// vector register, so one pass without branches proves them. It never reports a fault: Analysis decides all the rest.
#pragma once

#include <optional>

#include "model/schedule.h"

namespace fenceline::checking {

struct PlainCounts {
  uint32_t streams;
  uint32_t waits;
};

// Absent if the schedule is not plain, or not right.
std::optional<PlainCounts> quick_proof(const Schedule& schedule);

}  // namespace fenceline::checking
