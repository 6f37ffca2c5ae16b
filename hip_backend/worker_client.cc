#include "hip_backend/worker_client.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "hip_backend/virtual_gpu/control.h"

extern "C" const char fenceline_amd_worker[], fenceline_amd_worker_end[];
extern "C" const char fenceline_virtual_hsa[], fenceline_virtual_hsa_end[];
// Linked only with --config=nvidia.
extern "C" [[gnu::weak]] const char fenceline_nvidia_worker[], fenceline_nvidia_worker_end[];

namespace fenceline::hip {
namespace {

// Loading a runtime and compiling its kernels, on a busy machine.
constexpr auto kStartTime = std::chrono::seconds(120);
// The worker keeps the time-out itself. This is for when it cannot.
constexpr auto kGraceTime = std::chrono::seconds(5);

int file_in_memory(const char* name, std::string_view bytes) {
  const int descriptor = memfd_create(name, MFD_CLOEXEC);
  if (write(descriptor, bytes.data(), bytes.size()) != std::ssize(bytes))
    throw Undecided("cannot unpack the runtime's worker");
  return descriptor;
}

bool runs_on_nvidia(const HipOptions& options) {
  return options.device == HipDevice::kGpu && fenceline_nvidia_worker != nullptr;
}

std::vector<int> worker_files(const HipOptions& options) {
  if (runs_on_nvidia(options)) {
    static const int worker =
        file_in_memory("fenceline-worker", {fenceline_nvidia_worker, fenceline_nvidia_worker_end});
    return {worker};
  }
  static const int worker = file_in_memory("fenceline-worker", {fenceline_amd_worker, fenceline_amd_worker_end});
  static const int gpu = file_in_memory("virtual-gpu", {fenceline_virtual_hsa, fenceline_virtual_hsa_end});
  return {worker, gpu};
}

Runtime runtime_for(const HipOptions& options) {
  if (runs_on_nvidia(options)) return {.name = "CUDA"};
  return options.device == HipDevice::kGpu && options.runtime.empty() ? installed_runtime()
                                                                      : find_runtime(options.runtime);
}

// Streams that share a hardware queue are serialised, and so are launches under the debugging variables. Either would
// hide a missing wait, so the user's own environment cannot turn them on. A setting can.
std::map<std::string, std::optional<std::string>> revealing_environment(HipDevice device) {
  std::map<std::string, std::optional<std::string>> environment;
  for (const char* name :
       {"AMD_SERIALIZE_KERNEL", "AMD_SERIALIZE_COPY", "HIP_LAUNCH_BLOCKING", "CUDA_LAUNCH_BLOCKING"}) {
    environment[name] = std::nullopt;
  }
  if (device == HipDevice::kGpu) {
    environment["GPU_MAX_HW_QUEUES"] = "16";
    environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "32";
    return environment;
  }
  for (const char* name :
       {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "AMD_DIRECT_DISPATCH"}) {
    environment[name] = std::nullopt;
  }
  environment["GPU_MAX_HW_QUEUES"] = std::to_string(2 * virtual_gpu::kMaxQueues);
  environment["DEBUG_HIP_DYNAMIC_QUEUES"] = "0";
  // A case is thousands of small blocks, all freed again.
  environment["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=4000";
  return environment;
}

}  // namespace

Settings runtime_settings(const PolicyOptions& options) {
  Settings settings = options.settings;
  if (options.streams != PolicyOptions().streams) {
    settings.try_emplace("DEBUG_HIP_FORCE_GRAPH_QUEUES", std::to_string(options.streams));
  }
  return settings;
}

WorkerClient::WorkerClient(const HipOptions& options) : options_(options), runtime_(runtime_for(options)) { start(); }

void WorkerClient::configure(const Settings& settings) {
  if (settings == settings_) return;
  settings_ = settings;
  process_.reset();
}

void WorkerClient::start() {
  const char* mode = options_.device == HipDevice::kVirtual ? "virtual"
                     : options_.device == HipDevice::kGpu   ? "gpu"
                                                            : "stand-in";
  Command command{.arguments = {"/proc/self/fd/3", mode, runtime_.library, std::to_string(options_.timeout.count())},
                  .environment = revealing_environment(options_.device),
                  .descriptors = worker_files(options_),
                  .keep_errors = getenv("AMD_LOG_LEVEL") == nullptr && getenv("FENCELINE_PRINT_PACKETS") == nullptr,
                  // A runtime's memory pool goes through tables that are keyed by address.
                  .repeats_addresses = options_.device != HipDevice::kGpu};
  for (const auto& [name, value] : settings_) command.environment[name] = value;
  if (runtime_.loader) {
    command.arguments.insert(command.arguments.begin(),
                             {*runtime_.loader, "--library-path", runtime_.library.parent_path()});
  }
  std::unique_ptr<LineProcess> process;
  try {
    process = std::make_unique<LineProcess>(command);
    WireReader answer(process->ask((WireWriter() << Request::kHello).line(), kStartTime));
    const auto status = answer.read<Status>();
    answer.read<bool>();
    if (status != Status::kDone) throw Undecided(fmt::format("{} ({})", answer.read<std::string>(), runtime_.name));
  } catch (const PolicyFailure& failure) {
    const std::string said = process->last_error_line();
    throw Undecided(fmt::format("the runtime {} {} as it started{}{}", runtime_.name, failure.what(),
                                said.empty() ? "" : ": ", said));
  } catch (const InputError& error) {
    throw Undecided(error.what());
  }
  process_ = std::move(process);
}

WireReader WorkerClient::ask(const WireWriter& request) {
  if (!process_) start();
  const auto failure = [&](FindingKind kind, const std::string& what) {
    const std::string said = process_->last_error_line();
    return PolicyFailure(kind, fmt::format("the runtime {}{}{}", what, said.empty() ? "" : " after printing: ", said));
  };
  const std::string hung = fmt::format("hung for {:g} s", options_.timeout.count() / 1e3);
  std::string line;
  try {
    line = process_->ask(request.line(), options_.timeout + kGraceTime);
  } catch (const PolicyFailure& death) {
    const bool timed_out = death.finding().kind == FindingKind::kTimeout || death.what() == describe_exit(SIGALRM);
    const PolicyFailure reported =
        timed_out ? failure(FindingKind::kTimeout, hung) : failure(FindingKind::kCrash, death.what());
    process_.reset();
    throw PolicyFailure(reported);
  }

  WireReader answer(std::move(line));
  const auto status = answer.read<Status>();
  if (status == Status::kCrashed) throw failure(FindingKind::kCrash, describe_exit(answer.read<int>()));
  if (status == Status::kTimedOut) throw failure(FindingKind::kTimeout, hung);
  if (answer.read<bool>()) process_.reset();
  if (status == Status::kRejected) throw PolicyFailure(FindingKind::kRejected, answer.read<std::string>());
  if (status == Status::kUndecided) throw Undecided(answer.read<std::string>());
  return answer;
}

}  // namespace fenceline::hip
