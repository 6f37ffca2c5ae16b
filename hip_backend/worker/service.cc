#include "hip_backend/worker/service.h"

#include "hip_backend/worker/graph_submission.h"
#include "hip_backend/worker/launching.h"
#include "hip_backend/worker/stream_submission.h"
#include "hip_backend/worker/tracing.h"
#include "model/error.h"

extern "C" const char fenceline_virtual_kernels[], fenceline_virtual_kernels_end[];

namespace fenceline::hip {
namespace {

virtual_gpu::Control* labelled_gpu = nullptr;

void label_host_call(void* node) { labelled_gpu->label(reinterpret_cast<uintptr_t>(node)); }
void ignore_host_call(void* /*node*/) {}

std::string with_cause(virtual_gpu::Control* gpu, const std::string& problem) {
  const std::string lacking = gpu == nullptr ? "" : gpu->take_unsupported();
  return lacking.empty() ? problem : "the runtime needs " + lacking + ", which the virtual GPU lacks";
}

}  // namespace

Service::Service(const std::string& library, virtual_gpu::Control* gpu, bool stamps) : gpu_(labelled_gpu = gpu) {
  load_runtime(library);
  try {
    int count = 0;
    HIP_CALL(hipGetDeviceCount, &count);
    if (stamps) {
      if (gpu != nullptr) gpu->set_kernel_body(imitate_stamp_kernel);
      stamper_.emplace(devices_.emplace(stamp_kernel_module(), /*only_first=*/true));
    } else {
      devices_.emplace(std::string(fenceline_virtual_kernels, fenceline_virtual_kernels_end), /*only_first=*/false);
    }
    // The first stream makes the runtime compile its own kernels, which takes longer than a thousand cases.
    devices_->stream(0, 0);
  } catch (const HipError& error) {
    throw Undecided(
        with_cause(gpu, (gpu == nullptr ? "no GPU: " : "the runtime does not start: ") + std::string(error.what())));
  }
  // A runtime may ask about a feature at start-up and do without it.
  if (gpu != nullptr) gpu->take_unsupported();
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
  if (const std::string cause = with_cause(gpu_, problem); cause != problem) {
    status = Status::kUndecided;
    problem = cause;
  }
  if (status == Status::kDone) return status;
  is_spoiled_ = true;
  body = WireWriter() << problem;
  return status;
}

void Service::trace(Submission& submission, const Workload& workload, uint32_t launches, WireWriter& answer) {
  const Tracing tracing = trace_packets(*gpu_, submission, workload, launches);
  answer << tracing.trace;
  is_spoiled_ = tracing.is_stuck;
}

void Service::serve(WireReader& request, WireWriter& answer) {
  switch (request.read<Request>()) {
    case Request::kHello:
      break;
    case Request::kRenew:
      is_spoiled_ = true;
      break;
    case Request::kTraceGraph: {
      const auto graph = request.read<Graph>();
      Workload workload(*devices_, graph.flat(), label_host_call);
      auto submission = std::make_unique<GraphSubmission>(graph, workload);
      trace(*submission, workload, /*launches=*/1, answer);
      answer << !is_spoiled_;
      if (!is_spoiled_) trace(*submission, workload, /*launches=*/2, answer);
      // A graph's allocations outlive it in the runtime's pool, and would make later cases depend on this one.
      is_spoiled_ |= submission->allocates();
      // Destroying a graph would wait for its packets.
      if (is_spoiled_) std::ignore = submission.release();
      break;
    }
    case Request::kTraceSchedule: {
      const auto schedule = request.read<Schedule>();
      Workload workload(*devices_, schedule.graph.flat(), label_host_call);
      StreamSubmission submission(schedule, workload);
      trace(submission, workload, /*launches=*/1, answer);
      break;
    }
    case Request::kStampGraph: {
      const auto pace = request.read<Pace>();
      const auto graph = request.read<Graph>();
      Workload workload(*devices_, graph.flat(), ignore_host_call, stamper_->stamping(pace));
      GraphSubmission submission(graph, workload);
      answer << stamper_->run(submission, pace);
      break;
    }
    case Request::kStampSchedule: {
      const auto pace = request.read<Pace>();
      const auto schedule = request.read<Schedule>();
      Workload workload(*devices_, schedule.graph.flat(), ignore_host_call, stamper_->stamping(pace));
      StreamSubmission submission(schedule, workload);
      answer << stamper_->run(submission, pace);
      break;
    }
    case Request::kLaunch:
      answer << trace_launch(*gpu_, *devices_, request.read<Launch>());
      break;
  }
}

}  // namespace fenceline::hip
