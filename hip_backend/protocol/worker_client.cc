#include "hip_backend/protocol/worker_client.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/scope/scope_fail.hpp>
#include <csignal>
#include <span>

#include "hip_backend/debugging/conventions.h"
#include "hip_backend/debugging/gdb.h"
#include "hip_backend/debugging/last_words.h"
#include "hip_backend/runtimes/loading.h"
#include "hip_backend/virtual_gpu/architectures.h"
#include "hip_backend/virtual_gpu/control.h"

extern "C" const char fenceline_amd_worker[], fenceline_amd_worker_end[];
extern "C" const char fenceline_virtual_hsa[], fenceline_virtual_hsa_end[];
// Linked only with --config=nvidia.
extern "C" [[gnu::weak]] const char fenceline_nvidia_worker[], fenceline_nvidia_worker_end[];

namespace fenceline::hip {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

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
  if (runs_on_nvidia(options)) {
    if (options.runtime.empty()) return {.name = "CUDA"};
    throw Undecided(
        fmt::format("this build runs --on gpu through CUDA, so it cannot test the runtime {} there", options.runtime));
  }
  return options.device == HipDevice::kGpu && options.runtime.empty() ? installed_runtime()
                                                                      : find_runtime(options.runtime);
}

// A runtime reads hundreds of variables, each release adds some, and many change what it submits: one left in a shell
// can hide a race. So the worker inherits only those below, which say where things are and what to print.
constexpr std::array kAlwaysInherited = {
    // Logs.
    "AMD_LOG_LEVEL", "AMD_LOG_MASK",
    // A runtime compiles kernels of its own, with scratch files and a cache.
    "TMPDIR", "HOME", "XDG_CACHE_HOME",
    // For a build with a sanitizer, ours or the runtime's. It looks for its symbolizer on PATH.
    "ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS", "ASAN_SYMBOLIZER_PATH", "PATH"};
// A release that we fetched has all its libraries beside it, and must not pick up another's.
constexpr std::array kInheritedByTheUsersRuntime = {"LD_LIBRARY_PATH", "ROCM_PATH"};
// Which device a job was given, and how to reach it.
constexpr std::array kInheritedOnARealGpu = {"HIP_VISIBLE_DEVICES",      "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                             "HSA_OVERRIDE_GFX_VERSION", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                                             "CUDA_MPS_PIPE_DIRECTORY"};

Environment worker_environment(HipDevice device, const Runtime& runtime, const Settings& settings) {
  Environment environment;
  const auto inherit = [&](std::span<const char* const> names) {
    for (const char* name : names) {
      if (const char* value = getenv(name)) environment[name] = value;
    }
  };
  inherit(kAlwaysInherited);
  if (!is_release(runtime.name)) inherit(kInheritedByTheUsersRuntime);
  // Streams that share a hardware queue are serialised, which would hide a missing wait.
  if (device == HipDevice::kGpu) {
    inherit(kInheritedOnARealGpu);
    environment["GPU_MAX_HW_QUEUES"] = "16";
    environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "32";
  } else {
    environment["GPU_MAX_HW_QUEUES"] = std::to_string(2 * virtual_gpu::kMaxQueues);
    environment["DEBUG_HIP_DYNAMIC_QUEUES"] = "0";
    // A case is thousands of small blocks, all freed again.
    environment["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=4000";
  }
  for (const auto& [name, value] : settings) environment[name] = value;
  return environment;
}

bool pins_copies(const Settings& settings) {
  const auto setting = settings.find("FENCELINE_PINNED_COPIES");
  return setting != settings.end() && setting->second == "1";
}

// The worker takes each request's time-out ahead of it.
std::string with_timeout(const WireWriter& request, milliseconds timeout) {
  return (WireWriter() << timeout.count()).append(request).line();
}

}  // namespace

Settings runtime_settings(const PolicyOptions& options) {
  Settings settings = options.settings;
  if (options.streams != PolicyOptions().streams) {
    settings.try_emplace("DEBUG_HIP_FORCE_GRAPH_QUEUES", std::to_string(options.streams));
  }
  return settings;
}

WorkerClient::WorkerClient(const HipOptions& options)
    : options_(options),
      runtime_(runtime_for(options)),
      settings_(options.settings.begin(), options.settings.end()),
      patience_(options.timeout, options.hurries_after_a_hang) {
  if (!options.architecture.empty() &&
      !std::ranges::contains(virtual_gpu::kArchitectures, options.architecture, &virtual_gpu::Architecture::name)) {
    throw InputError("the virtual GPU cannot pass for " + options.architecture);
  }
  start();
}

void WorkerClient::configure(const Settings& settings) {
  Settings merged = settings;
  merged.insert(options_.settings.begin(), options_.settings.end());
  if (merged == settings_) return;
  settings_ = std::move(merged);
  target_.pins_copies = pins_copies(settings_);
  process_.reset();
}

Environment WorkerClient::environment() const {
  Environment variables = worker_environment(options_.device, runtime_, settings_);
  if (!options_.architecture.empty()) variables[virtual_gpu::kArchitectureVariable] = options_.architecture;
  if (sanitizer_) variables["LD_PRELOAD"] = *sanitizer_ + " " + variables["LD_PRELOAD"];
  return variables;
}

// AddressSanitizer must be a process's first library. If it comes later, the loader has no room for its thread-local
// storage, or else it ends the process itself.
bool WorkerClient::find_sanitizer() {
  if (sanitizer_ || runtime_.library.empty()) return false;
  sanitizer_ = address_sanitizer_of(runtime_, environment());
  return sanitizer_.has_value();
}

void WorkerClient::start() {
  const char* mode = options_.device == HipDevice::kVirtual ? "virtual"
                     : options_.device == HipDevice::kGpu   ? "gpu"
                                                            : "stand-in";
  const bool prints_a_log = environment().contains("AMD_LOG_LEVEL");
  Command command{.arguments = loader_command(runtime_),
                  .environment = environment(),
                  .descriptors = worker_files(options_),
                  .keep_errors = !prints_a_log,
                  // A runtime's memory pool goes through tables that are keyed by address.
                  .repeats_addresses = options_.device != HipDevice::kGpu};
  command.arguments.insert(command.arguments.end(), {kWorkerDescriptor, mode, runtime_.library});
  std::unique_ptr<LineProcess> process;
  try {
    process = std::make_unique<LineProcess>(command);
    WireReader answer(process->ask(with_timeout(WireWriter() << Request::kHello, kStartTime), kStartTime));
    const auto status = answer.read<Status>();
    answer.read<bool>();
    if (status != Status::kDone) {
      const auto reason = answer.read<std::string>();
      if (reason.contains("static TLS") && find_sanitizer()) return start();
      throw Undecided(fmt::format("{} ({})", reason, runtime_.name));
    }
    answer >> target_;
    target_.pins_copies = pins_copies(settings_);
  } catch (const ChildFailure& failure) {
    if (find_sanitizer()) return start();
    throw Undecided(fmt::format("the runtime {} {} as it started{}", runtime_.name, failure.what(),
                                LastWords(process->error_output()).text()));
  } catch (const InputError& error) {
    throw Undecided(error.what());
  }
  process_ = std::move(process);
}

void WorkerClient::fail(FindingKind kind, const std::string& what) {
  const LastWords last_words(process_->error_output());
  if (!last_words.lacking_call.empty()) {
    throw Undecided(
        fmt::format("the runtime needs {}, which the virtual GPU lacks, and then {}", last_words.lacking_call, what));
  }
  throw PolicyFailure(kind, "the runtime " + what + last_words.text());
}

void WorkerClient::fail_as_hung(milliseconds timeout) {
  patience_.note_hang();
  fail(FindingKind::kTimeout, fmt::format("hung for {:g} s", timeout.count() / 1e3));
}

std::string WorkerClient::exchange(const WireWriter& request, milliseconds timeout) {
  const boost::scope::scope_fail forget_the_dead([&] { process_.reset(); });
  try {
    return process_->ask(with_timeout(request, timeout), timeout + kGraceTime);
  } catch (const ChildFailure& death) {
    if (death.cause() == ChildFailure::Cause::kHung || death.what() == describe_exit(SIGALRM)) fail_as_hung(timeout);
    fail(FindingKind::kCrash, death.what());
  }
}

std::vector<Trace> WorkerClient::trace(const CallList& calls) {
  WireWriter request;
  request << Request::kTrace << calls;
  if (options_.is_under_gdb) {
    run_under_gdb({.worker = {fenceline_amd_worker, fenceline_amd_worker_end},
                   .virtual_gpu = {fenceline_virtual_hsa, fenceline_virtual_hsa_end},
                   .loader = loader_command(runtime_),
                   .library = runtime_.library,
                   .environment = environment()},
                  request.line());
  }
  return ask(request).read<std::vector<Trace>>();
}

std::vector<Stamp> WorkerClient::stamp(const CallList& calls, const Pace& pace) {
  return ask(WireWriter() << Request::kStamp << pace << calls).read<std::vector<Stamp>>();
}

LaunchOutcome WorkerClient::launch(const Launch& launch) {
  try {
    return ask(WireWriter() << Request::kLaunch << launch).read<LaunchOutcome>();
  } catch (const PolicyFailure& failed) {
    if (failed.finding().kind != FindingKind::kCrash) throw;
    return {.error = LaunchOutcome::kCrash};
  }
}

void WorkerClient::renew() { ask(WireWriter() << Request::kRenew); }

WireReader WorkerClient::ask(const WireWriter& request) {
  if (!process_) start();
  const milliseconds timeout = patience_.timeout(request.line().size());
  const auto asked = steady_clock::now();
  WireReader answer(exchange(request, timeout));
  const auto status = answer.read<Status>();
  if (status == Status::kCrashed) fail(FindingKind::kCrash, describe_exit(answer.read<int>()));
  if (status == Status::kTimedOut) fail_as_hung(timeout);
  // A renewal does not reach the runtime, so it says nothing of how long that needs.
  if (request.line() != (WireWriter() << Request::kRenew).line())
    patience_.note_answer(request.line().size(), steady_clock::now() - asked);
  if (answer.read<bool>()) process_.reset();
  if (status == Status::kRejected) throw PolicyFailure(FindingKind::kRejected, answer.read<std::string>());
  if (status == Status::kUndecided) throw Undecided(answer.read<std::string>());
  return answer;
}

}  // namespace fenceline::hip
