#include "hip_backend/worker/launching.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace fenceline::hip {
namespace {

using Extra = Launch::Extra;

std::array<void*, 5> extra_list(Extra form, void* buffer, size_t* size) {
  const auto tag = [](uintptr_t value) { return reinterpret_cast<void*>(value); };
  if (form == Extra::kSizeFirst) return {tag(kBufferSizeTag), size, tag(kBufferTag), buffer, tag(kEndTag)};
  return {tag(kBufferTag), form == Extra::kNullBuffer ? nullptr : buffer, tag(kBufferSizeTag),
          form == Extra::kNullSize ? nullptr : size, form == Extra::kNoEndTag ? nullptr : tag(kEndTag)};
}

LaunchOutcome read_outcome(const Trace& trace) {
  const auto packet = std::ranges::find(trace.entries, Entry::Kind::kDispatch, &Entry::kind);
  if (packet == trace.entries.end()) throw Undecided("a launch succeeded without a dispatch packet");
  LaunchOutcome outcome{.any_order = !packet->has_barrier_bit(),
                        .markers_before = static_cast<uint32_t>(packet - trace.entries.begin()),
                        .signals = packet->signals,
                        .releases_to_system = packet->release_scope() == kSystemScope};
  if (packet->dispatch.kernel == "four_words")
    std::memcpy(outcome.words.data(), packet->dispatch.arguments.data(), sizeof outcome.words);
  return outcome;
}

}  // namespace

LaunchOutcome trace_launch(virtual_gpu::Control& gpu, Devices& devices, const Launch& launch) {
  hipFunction_t kernel =
      launch.kernel == Launch::Kernel::kNull
          ? nullptr
          : devices.function(0, launch.kernel == Launch::Kernel::kFourWords ? "four_words" : "no_arguments");
  hipStream_t stream = devices.stream(0, 0);
  hipEvent_t start = launch.start_event ? devices.event(0, 0) : nullptr;
  hipEvent_t stop = launch.stop_event ? devices.event(0, 1) : nullptr;
  // Longer than any size that a launch may claim.
  std::array<uint32_t, 64> buffer{};
  std::ranges::copy(launch.words, buffer.begin());
  size_t size = std::min<size_t>(launch.extra_bytes, sizeof buffer);
  std::array<void*, 4> pointers = {&buffer[0], &buffer[1], &buffer[2], &buffer[3]};
  std::array<void*, 5> list = extra_list(launch.extra, buffer.data(), &size);
  void** parameters = launch.kernel_params ? pointers.data() : nullptr;
  void** extra = launch.extra == Extra::kNone ? nullptr : list.data();

  // The first packet after a synchronize has wider fences, so a plain launch goes ahead.
  HIP_CALL(hipModuleLaunchKernel, devices.function(0, "no_arguments"), 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr);
  gpu.hold();
  const hipError_t error = launch.extended
                               ? api.hipExtModuleLaunchKernel(kernel, launch.blocks * launch.threads_per_block, 1, 1,
                                                              launch.threads_per_block, 1, 1, launch.shared_bytes,
                                                              stream, parameters, extra, start, stop, launch.flags)
                               : api.hipModuleLaunchKernel(kernel, launch.blocks, 1, 1, launch.threads_per_block, 1, 1,
                                                           launch.shared_bytes, stream, parameters, extra);
  gpu.release();
  const Trace trace = gpu.end_recording();
  HIP_CALL(hipStreamSynchronize, stream);
  return error == hipSuccess ? read_outcome(trace) : LaunchOutcome{.error = static_cast<uint32_t>(error)};
}

}  // namespace fenceline::hip
