// Pass: takes waits off a busy stream by letting one with time to spare gather them.
//
//     0: run A; wait b; wait c; run J          0: run A; wait bc; run J
//     1: run B; record b                  ->   1: run B; record b
//     2: run C; record c                       2: run C; wait b; record bc
//
// A wait costs time even when its event is long past, so J starts sooner if A is the last to finish.
#pragma once

#include "model/timing/timing.h"

namespace fenceline {

// Takes a schedule from insert_markers(). The result is no slower, has no more waits, and none can be removed.
Schedule relay_waits(const Schedule& schedule, const Timing& timing);

}  // namespace fenceline
