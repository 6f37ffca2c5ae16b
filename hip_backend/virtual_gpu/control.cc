#include "hip_backend/virtual_gpu/control.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "hip_backend/virtual_gpu/execution.h"
#include "hip_backend/virtual_gpu/log.h"
#include "hip_backend/virtual_gpu/newer_calls.h"

namespace fenceline::virtual_gpu {
namespace {

static_assert(hip::kBarrierBitShift == HSA_PACKET_HEADER_BARRIER);
static_assert(hip::kReleaseScopeShift == HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE);
static_assert(hip::kAcquireScopeShift == HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE);
static_assert(hip::kAgentScope == HSA_FENCE_SCOPE_AGENT);
static_assert(hip::kSystemScope == HSA_FENCE_SCOPE_SYSTEM);

constexpr auto kWatchdogTick = std::chrono::milliseconds(20);
// How many ticks without a call end a hold. A host that spins gets longer: it may just be busy, or lack a processor.
constexpr int kSleepingTicks = 3;
constexpr int kSpinningTicks = 250;

class Controller final : public Control {
 public:
  void start_thread() override {
    const Lock lock = enter();
    if (thread_.joinable()) return;
    stopping_ = false;
    thread_ = std::thread([this] { serve(); });
  }

  void stop_thread() override {
    Lock lock = enter();
    settle(lock);
    stopping_ = true;
    state().handlers_due.notify_one();
    lock.unlock();
    thread_.join();
  }

  void hold() override {
    Lock lock = enter();
    settle(lock);
    host_ = syscall(SYS_gettid);
    ++state().recording;
    state().trace = {};
    state().trace.entries.reserve(last_log_size_);
    state().held = state().logging = true;
  }

  void mark() override {
    const Lock lock = enter();
    state().trace.marks.push_back(state().trace.entries.size());
  }

  bool release() override {
    Lock lock = enter();
    state().trace.released_at = state().trace.entries.size();
    state().held = false;
    settle(lock);
    log_stuck_work();
    state().trace.is_stuck = !state().busy.empty();
    return !state().trace.is_stuck;
  }

  hip::Trace end_recording() override {
    Lock lock = enter();
    settle(lock);
    state().logging = false;
    last_log_size_ = state().trace.entries.size();
    return std::exchange(state().trace, {});
  }

  void label(uint32_t value) override {
    const Lock lock = enter();
    if (!in_handler()) log_doubt("the runtime called a host node outside a signal handler");
    if (state().logging && running_handler() != kNotLogged)
      state().trace.entries[running_handler()].labels.push_back(value);
  }

  void set_kernel_body(std::function<void(const Entry&)> body) override {
    const Lock lock = enter();
    state().kernel_body = std::move(body);
  }

  Lacking take_lacking() override {
    const Lock lock = enter();
    return std::exchange(state().lacking, {});
  }

  bool define_lacking_call(const std::string& name) override { return define_newer_call(name); }

 private:
  // Runs handlers, and is the watchdog: the runtime also blocks on locks of its own, which HSA never sees.
  void serve() {
    Lock lock(state().mutex);
    state().handler_thread = syscall(SYS_gettid);
    int quiet_ticks = 0;
    int sleeping_ticks = 0;
    while (!stopping_) {
      if (run_one_handler(lock)) continue;
      const uint64_t calls = state().calls;
      const bool timed_out = state().handlers_due.wait_for(lock, kWatchdogTick) == std::cv_status::timeout;
      const bool quiet = timed_out && state().held && calls == state().calls;
      quiet_ticks = quiet ? quiet_ticks + 1 : 0;
      sleeping_ticks = quiet && is_asleep(host_) ? sleeping_ticks + 1 : 0;
      if (sleeping_ticks < kSleepingTicks && quiet_ticks < kSpinningTicks) continue;
      log_doubt("the runtime blocked the host in a way that the virtual GPU cannot see");
      state().held = false;
      react();
    }
  }

  std::thread thread_;
  bool stopping_ = false;
  pid_t host_ = 0;
  size_t last_log_size_ = 0;
};

}  // namespace
}  // namespace fenceline::virtual_gpu

fenceline::virtual_gpu::Control* fenceline_virtual_gpu() {
  static auto* const controller = new fenceline::virtual_gpu::Controller;
  return controller;
}
