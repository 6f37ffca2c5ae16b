#include "hip_backend/worker/service.h"

#include <algorithm>

#include "base/error.h"
#include "hip_backend/worker/launching.h"
#include "hip_backend/worker/starting.h"
#include "hip_backend/worker/tracing.h"

namespace fenceline::hip {

Service::Service(const std::string& library, virtual_gpu::Control* gpu, bool stamps) : gpu_(gpu) {
  load_any_build(library, gpu);
  try {
    int count = 0;
    HIP_CALL(hipGetDeviceCount, &count);
    if (count == 0) throw HipError(hipErrorNoDevice, "hipGetDeviceCount");
    if (stamps) {
      if (gpu != nullptr) gpu->set_kernel_body(imitate_stamp_kernel);
      stamper_.emplace(devices_.emplace(stamp_kernel_module()));
    } else {
      devices_.emplace(virtual_kernel_module());
    }
    // The first stream makes the runtime compile its own kernels, which takes longer than a thousand cases.
    devices_->stream(0, 0);
  } catch (const HipError& error) {
    throw Undecided(gpu == nullptr ? "no GPU: " + std::string(error.what()) : why_it_does_not_start(error, *gpu));
  }
  // A runtime may ask about a feature at start-up and do without it.
  if (gpu != nullptr) gpu->take_lacking();
}

Status Service::answer(WireReader& request, WireWriter& body) {
  Status status = Status::kDone;
  std::string problem;
  try {
    serve(request, body);
  } catch (const HipError& error) {
    const bool is_limit = error.code() == hipErrorNotSupported;
    status = is_limit ? Status::kUndecided : Status::kRejected;
    problem = (is_limit ? "this runtime cannot do that: " : "") + std::string(error.what());
  } catch (const Undecided& error) {
    status = Status::kUndecided;
    problem = error.what();
  }
  virtual_gpu::Lacking lacking = gpu_ == nullptr ? virtual_gpu::Lacking() : gpu_->take_lacking();
  // An unknown attribute is suspected only if something went wrong.
  if (status != Status::kDone) lacking.calls.append_range(lacking.attributes);
  if (!lacking.calls.empty()) {
    status = Status::kUndecided;
    problem = "the runtime needs " + lacking_text(lacking.calls);
  }
  if (status == Status::kDone) return status;
  is_spoiled_ = true;
  body = WireWriter() << problem;
  return status;
}

void Service::trace(const CallList& list, WireWriter& answer) {
  Tracer tracer(*gpu_);
  const bool is_whole = execute(list, *devices_, tracer);
  // A graph's allocations outlive it in the runtime's pool, and would make later cases depend on this one.
  const auto allocates = [](const Call& call) { return std::holds_alternative<call::GraphAddMemAllocNode>(call); };
  is_spoiled_ = !is_whole || std::ranges::any_of(list.calls, allocates);
  answer << tracer.traces();
}

Target Service::target() const {
  int version = 0;
  HIP_CALL(hipRuntimeGetVersion, &version);
  return {
      .version = static_cast<uint32_t>(version), .device_count = devices_->count(), .is_stamped = stamper_.has_value()};
}

void Service::serve(WireReader& request, WireWriter& answer) {
  switch (request.read<Request>()) {
    case Request::kHello:
      answer << target();
      break;
    case Request::kRenew:
      is_spoiled_ = true;
      break;
    case Request::kTrace:
      trace(request.read<CallList>(), answer);
      break;
    case Request::kStamp: {
      auto pace = request.read<Pace>();
      answer << stamper_->run(request.read<CallList>(), std::move(pace));
      break;
    }
    case Request::kLaunch:
      answer << trace_launch(*gpu_, *devices_, request.read<Launch>());
      break;
  }
}

}  // namespace fenceline::hip
