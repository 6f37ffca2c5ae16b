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

void imitate_stamp_kernel(const Entry& entry) {
  if (entry.dispatch.kernel != kNodeKernelName) return;
  KernelArguments arguments;
  std::memcpy(static_cast<void*>(&arguments), entry.dispatch.arguments.data(), sizeof arguments);
  const uint64_t start = ++*arguments.stamps;
  const uint64_t end = ++*arguments.stamps;
  reinterpret_cast<Stamp*>(arguments.stamps)[arguments.slot + 1] = {start, end, start, end};
}

Stamper::Stamper(Devices& devices) : devices_(devices), ticks_per_ns_(device_ticks_per_us() / 1e3) {
  devices.select(0);
  HIP_CALL(hipHostMalloc, reinterpret_cast<void**>(&gate_), sizeof *gate_, /*flags=*/0);
}

void Stamper::make_room() {
  if (pace_.spin_ns.size() <= capacity_) return;
  // The smaller ones are left: doubling bounds them by the size of the last.
  capacity_ = std::max<size_t>(2 * pace_.spin_ns.size(), 4096);
  HIP_CALL(hipMalloc, reinterpret_cast<void**>(&stamps_), bytes_for(capacity_));
  HIP_CALL(hipHostMalloc, reinterpret_cast<void**>(&host_stamps_), bytes_for(capacity_), /*flags=*/0);
}

KernelArguments Stamper::arguments(Slot slot) const {
  const bool is_gate = pace_.fill_queues_first && slot == slot_of(kEntry);
  return {.stamps = stamps_,
          .gate = is_gate ? gate_ : nullptr,
          .slot = slot,
          .spin_ticks = static_cast<uint32_t>((is_gate ? kGateNs : pace_.spin_ns[slot]) * ticks_per_ns_)};
}

hipHostFn_t Stamper::host_function() const {
  return [](void* /*label*/) {};
}

// Pinned copies clear and fetch the stamps, since those work on the virtual GPU too if they are not small.
void Stamper::transfer(void* to, const void* from, hipMemcpyKind kind) {
  hipStream_t stream = devices_.stream(0, 0);
  HIP_CALL(hipMemcpyAsync, to, from, std::max<size_t>(bytes_for(pace_.spin_ns.size()), kBufferBytes), kind, stream);
  HIP_CALL(hipStreamSynchronize, stream);
}

void Stamper::hold() {
  std::memset(host_stamps_, 0, bytes_for(pace_.spin_ns.size()));
  transfer(stamps_, host_stamps_, hipMemcpyHostToDevice);
  std::atomic_ref<uint32_t>{*gate_}.store(0);
}

bool Stamper::release() {
  std::atomic_ref<uint32_t>{*gate_}.store(1);
  return true;
}

std::vector<Stamp> Stamper::run(const CallList& list, Pace pace) {
  pace_ = std::move(pace);
  make_room();
  execute(list, devices_, *this);
  transfer(host_stamps_, stamps_, hipMemcpyDeviceToHost);

  const auto* first = reinterpret_cast<const Stamp*>(host_stamps_) + 1;
  std::vector<Stamp> stamps(first, first + pace_.spin_ns.size());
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
