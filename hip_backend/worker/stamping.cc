#include "hip_backend/worker/stamping.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace fenceline::hip {
namespace {

// The gate opens by itself after this, as it must if the host blocks on a full queue.
constexpr double kGateNs = 200e6;

size_t bytes_for(size_t slots) { return (slots + 1) * sizeof(Stamp); }

}  // namespace

void imitate_stamp_kernel(const virtual_gpu::Entry& dispatch) {
  if (dispatch.kernel != "node") return;
  KernelArguments arguments;
  std::memcpy(static_cast<void*>(&arguments), dispatch.arguments.data(), sizeof arguments);
  const uint64_t start = ++*arguments.stamps;
  const uint64_t end = ++*arguments.stamps;
  reinterpret_cast<Stamp*>(arguments.stamps)[arguments.slot + 1] = {start, end, start, end};
}

Stamper::Stamper(Devices& devices) : devices_(devices), ticks_per_ns_(device_ticks_per_us() / 1e3) {
  devices.select(0);
  HIP_CALL(hipHostMalloc, reinterpret_cast<void**>(&gate_), sizeof *gate_, /*flags=*/0);
}

Workload::Stamping Stamper::stamping(const Pace& pace) {
  if (pace.spin_ns.size() > capacity_) {
    // The smaller ones are left: doubling bounds them by the size of the last.
    capacity_ = std::max<size_t>(2 * pace.spin_ns.size(), 4096);
    HIP_CALL(hipMalloc, reinterpret_cast<void**>(&stamps_), bytes_for(capacity_));
    HIP_CALL(hipHostMalloc, reinterpret_cast<void**>(&host_stamps_), bytes_for(capacity_), /*flags=*/0);
  }
  return [this, &pace](KernelArguments& arguments) {
    const bool is_gate = pace.fill_queues_first && arguments.slot == slot_of(kEntry);
    arguments.stamps = stamps_;
    arguments.gate = is_gate ? gate_ : nullptr;
    arguments.spin_ticks = (is_gate ? kGateNs : pace.spin_ns[arguments.slot]) * ticks_per_ns_;
  };
}

void Stamper::launch(Submission& submission) {
  std::atomic_ref<uint32_t>{*gate_}.store(0);
  submission.submit_entry();
  submission.submit();
  submission.submit_exit();
  std::atomic_ref<uint32_t>{*gate_}.store(1);
  submission.finish();
}

std::vector<Stamp> Stamper::run(Submission& submission, const Pace& pace) {
  const size_t bytes = bytes_for(pace.spin_ns.size());
  hipStream_t stream = devices_.stream(0, 0);
  // Pinned copies clear and fetch the stamps, since those work on the virtual GPU too if they are not small.
  const auto transfer = [&](void* to, const void* from, hipMemcpyKind kind) {
    HIP_CALL(hipMemcpyAsync, to, from, std::max(bytes, Devices::kBlockBytes), kind, stream);
    HIP_CALL(hipStreamSynchronize, stream);
  };
  for (uint32_t warm_up = 0; warm_up < pace.warm_ups; ++warm_up) launch(submission);
  std::memset(host_stamps_, 0, bytes);
  transfer(stamps_, host_stamps_, hipMemcpyHostToDevice);
  launch(submission);
  transfer(host_stamps_, stamps_, hipMemcpyDeviceToHost);

  const auto* first = reinterpret_cast<const Stamp*>(host_stamps_) + 1;
  std::vector<Stamp> stamps(first, first + pace.spin_ns.size());
  uint64_t origin = ~uint64_t{0};
  for (const Stamp& stamp : stamps) origin = stamp.start_count == 0 ? origin : std::min(origin, stamp.start_ns);
  for (Stamp& stamp : stamps) {
    if (stamp.start_count == 0) continue;
    stamp.start_ns = (stamp.start_ns - origin) / ticks_per_ns_;
    stamp.end_ns = (stamp.end_ns - origin) / ticks_per_ns_;
  }
  return stamps;
}

}  // namespace fenceline::hip
