#include "hip_backend/gpu/calibration.h"

#include <cmath>

#include "model/random.h"
#include "model/timing/timeline.h"

namespace fenceline {
namespace {

constexpr uint32_t kKernels = 150;
constexpr uint32_t kMaxStreams = 4;

// Stream 0 forks into `streams` branches of up to `max_length` kernels each and joins them, again and again.
Schedule forks_and_joins(uint32_t streams, uint32_t max_length, Random& random) {
  GraphBuilder builder;
  Schedule schedule{.launch_stream = 0};
  const auto run = [&](StreamId stream) {
    schedule.ops.push_back(Op::run(stream, builder.add_numbered_kernel(random.between(2, 12))));
  };
  while (builder.size() < kKernels) {
    run(0);
    if (streams > 1) schedule.ops.push_back(Op::record(0, 0));
    for (StreamId stream = 0; stream < streams; ++stream) {
      if (stream > 0) schedule.ops.push_back(Op::wait(stream, 0));
      for (uint32_t length = random.between(1, max_length); length > 0; --length) run(stream);
      if (stream > 0) schedule.ops.push_back(Op::record(stream, stream));
    }
    for (StreamId stream = 1; stream < streams; ++stream) schedule.ops.push_back(Op::wait(0, stream));
  }
  schedule.graph = std::move(builder).build();
  return schedule;
}

double misfit(const Timing& timing, std::span<const TimedSchedule> measured) {
  double sum = 0;
  for (const auto& [schedule, makespan_us] : measured) {
    sum += std::pow(timeline(schedule, timing).makespan_us / makespan_us - 1, 2);
  }
  return sum;
}

}  // namespace

std::vector<Schedule> calibration_schedules() {
  std::vector<Schedule> schedules;
  Random random(1);
  for (uint32_t streams = 1; streams <= kMaxStreams; ++streams) {
    for (const uint32_t max_length : {1, 3, 8, 20}) schedules.push_back(forks_and_joins(streams, max_length, random));
  }
  return schedules;
}

Timing fitted_timing(std::span<const TimedSchedule> measured) {
  // Hundredths of a microsecond. The constants trade off against one another, so each step may move all three.
  std::array<int, 3> best = {};
  const auto timing_of = [](const std::array<int, 3>& point) {
    return Timing{point[0] / 100.0, point[1] / 100.0, point[2] / 100.0};
  };
  double least = misfit(timing_of(best), measured);
  for (int step = 128; step > 0;) {
    const std::array<int, 3> from = best;
    for (int move = 0; move < 27; ++move) {
      const std::array point = {from[0] + step * (move % 3 - 1), from[1] + step * (move / 3 % 3 - 1),
                                from[2] + step * (move / 9 - 1)};
      if (std::ranges::min(point) < 0) continue;
      if (const double error = misfit(timing_of(point), measured); error < least)
        std::tie(best, least) = std::pair(point, error);
    }
    if (best == from) step /= 2;
  }
  return timing_of(best);
}

Timing calibrate(Gpu& gpu) {
  std::vector<TimedSchedule> measured;
  for (const Schedule& schedule : calibration_schedules()) measured.push_back({schedule, gpu.makespan_us(schedule)});
  return fitted_timing(measured);
}

}  // namespace fenceline
