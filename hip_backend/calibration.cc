#include "hip_backend/calibration.h"

#include <algorithm>

namespace fenceline {
namespace {

constexpr uint32_t kKernels = 200;
constexpr double kCostUs = 5;
constexpr uint32_t kStreams = 4;

// A chain of kernels that moves on to the next of `streams` streams at each step. With `spare_waits`, each kernel also
// waits for an event of another stream that has long been recorded.
Schedule chain(uint32_t streams, bool spare_waits) {
  GraphBuilder builder;
  Schedule schedule{.launch_stream = 0};
  for (NodeId node = 0; node < kKernels; ++node) {
    const StreamId stream = node % streams;
    builder.add_numbered_kernel(kCostUs);
    if (node > 0) builder.add_edge(node - 1, node);
    if (node > 0 && streams > 1) schedule.ops.push_back(Op::wait(stream, node - 1));
    if (spare_waits) schedule.ops.push_back(Op::wait(stream, node));
    schedule.ops.push_back(Op::run(stream, node));
    if (streams > 1) schedule.ops.push_back(Op::record(stream, node));
  }
  if (spare_waits) {
    // Behind kEntry, so that they are still pending when the host submits the waits.
    std::vector<Op> records = {Op::record(0, kKernels), Op::wait(1, kKernels)};
    for (EventId event = 0; event < kKernels; ++event) records.push_back(Op::record(1, event));
    schedule.ops.insert(schedule.ops.begin(), records.begin(), records.end());
  }
  schedule.graph = std::move(builder).build();
  return schedule;
}

}  // namespace

Timing calibrate(Gpu& gpu) {
  const auto gap_us = [&](const Schedule& schedule) { return gpu.makespan_us(schedule) / kKernels - kCostUs; };
  const double launch_us = gap_us(chain(1, /*spare_waits=*/false));
  return {.launch_us = std::max(launch_us, 0.0),
          .wait_us = std::max(gap_us(chain(1, /*spare_waits=*/true)) - launch_us, 0.0),
          .signal_us = std::max(gap_us(chain(kStreams, /*spare_waits=*/false)) - launch_us, 0.0)};
}

}  // namespace fenceline
