// Measures the constants of model/timing/timing.h on a real GPU.
#pragma once

#include <span>

#include "hip_backend/gpu/gpu.h"
#include "model/timing/timing.h"

namespace fenceline {

struct TimedSchedule {
  Schedule schedule;
  double makespan_us;
};

// Seeded programs of one to four streams. The gap between two kernels grows when other streams are busy, so constants
// taken from a lone chain would promise too much.
std::vector<Schedule> calibration_schedules();

// The constants with the least squared relative error on these, to 0.01 µs.
Timing fitted_timing(std::span<const TimedSchedule> measured);

// Takes about a second.
Timing calibrate(Gpu& gpu);

}  // namespace fenceline
