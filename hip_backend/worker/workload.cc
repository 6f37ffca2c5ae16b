#include "hip_backend/worker/workload.h"

#include <cstdlib>
#include <string_view>

namespace fenceline::hip {

namespace {

// Up to ROCm 6.3, an upload from pinned memory takes a DMA engine. Later releases make that with a kernel, and take an
// engine for the kind of copy that forbids kernels.
bool uploads_for_dma() {
  constexpr int kRocm64 = 60'400'000;
  int version = 0;
  HIP_CALL(hipRuntimeGetVersion, &version);
  const char* pinned = getenv("FENCELINE_PINNED_COPIES");
  return version < kRocm64 || (pinned != nullptr && std::string_view(pinned) == "1");
}

}  // namespace

Workload::Workload(Devices& devices, const Graph& flat, hipHostFn_t host_function, Stamping stamping)
    : devices_(devices), flat_(flat), host_function_(host_function), stamping_(std::move(stamping)) {
  for (NodeId node = 0; node < flat.size(); ++node) {
    devices.node_kernel(flat.device(node));
    if (flat.kind(node) != NodeKind::kMemcpy && flat.kind(node) != NodeKind::kMemset) continue;
    destinations_.resize(flat.size());
    destinations_[node] = devices.block(flat.device(node), writers_.size());
    writers_.emplace(reinterpret_cast<uint64_t>(destinations_[node]), node);
    devices.pinned_block();
  }
}

KernelArguments Workload::arguments(Slot slot) const {
  KernelArguments result{.slot = slot};
  if (stamping_) stamping_(result);
  return result;
}

void Workload::launch(Slot slot, uint32_t device, hipStream_t stream, bool any_order) const {
  KernelArguments values = arguments(slot);
  auto pointers = values.pointers();
  hipFunction_t kernel = devices_.node_kernel(device);
  if (any_order) {
    HIP_CALL(hipExtModuleLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, pointers.data(), nullptr, nullptr, nullptr,
             kAnyOrderLaunch);
  } else {
    HIP_CALL(hipModuleLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, pointers.data(), nullptr);
  }
}

Copy Workload::copy(NodeId node) const {
  const void* on_device = devices_.source_block(flat_.device(node));
  if (flat_.cost_us(node) < kDmaCopyUs) return {destination(node), on_device, kSmallBytes, hipMemcpyDeviceToDevice};
  if (is_stamped() || uploads_for_dma()) {
    return {destination(node), devices_.pinned_block(), Devices::kBlockBytes, hipMemcpyHostToDevice};
  }
  return {destination(node), on_device, Devices::kBlockBytes, static_cast<hipMemcpyKind>(kCopyWithoutKernel)};
}

NodeId Workload::node_writing(uint64_t address) const {
  const auto found = writers_.find(address);
  return found == writers_.end() ? kNoNode : found->second;
}

hipEvent_t Workload::new_event(uint32_t device) {
  return devices_.event(device, events_taken_[devices_.select(device)]++);
}

}  // namespace fenceline::hip
