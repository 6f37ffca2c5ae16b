// When each op of a schedule starts and ends under the rules of model/timing/timing.h.
#pragma once

#include <vector>

#include "model/timing/timing.h"

namespace fenceline {

struct OpTime {
  double start_us = 0;
  double end_us = 0;
  // The op whose end decided this one's, or kNoOp.
  OpId held_by = kNoOp;
};

struct Timeline {
  // One for each op. Empty if the schedule cannot finish.
  std::vector<OpTime> ops;
  double makespan_us = 0;
  double busy_us = 0;

  // The chain of ops that decides the makespan, first to last.
  std::vector<OpId> critical_ops() const;
};

// Where reusable signals leave a choice, it times one interleaving that finishes.
Timeline timeline(const Schedule& schedule, const Timing& timing);

}  // namespace fenceline
