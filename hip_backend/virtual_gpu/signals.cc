// HSA's signals, and the timestamps that ride on them.
#include "hip_backend/virtual_gpu/signals.h"

#include <algorithm>
#include <utility>

#include "hip_backend/virtual_gpu/execution.h"
#include "hip_backend/virtual_gpu/log.h"
#include "hip_backend/virtual_gpu/queues.h"

namespace fenceline::virtual_gpu {
namespace {

// A wait that gives up sooner than this is a poll, and a held device lets it expire. The runtime's polls last 100 µs at
// most, while ROCm 7 blocks in a loop of waits of some seconds.
constexpr uint64_t kBlockingTimeoutNs = 1'000'000'000;
// So many polls of one signal in a row are a spin, which also blocks.
constexpr uint32_t kSpinningPolls = 10'000;

std::vector<Signal*>& free_signals() {
  static auto* const signals = new std::vector<Signal*>;
  return *signals;
}

void start_use(Signal& signal, int64_t value) {
  signal.abi.value = value;
  ++signal.use;
  signal.writers.clear();
  signal.producer = nullptr;
  signal.producer_entry = kNotLogged;
}

void store(hsa_signal_t handle, int64_t value) {
  const Lock lock = enter();
  Signal& signal = Signal::of(handle);
  if (signal.doorbell_of != nullptr) {
    consume_packets(*signal.doorbell_of);
  } else {
    start_use(signal, value);
  }
  react();
}

void add(hsa_signal_t handle, int64_t amount) {
  const Lock lock = enter();
  Signal& signal = Signal::of(handle);
  signal.abi.value = signal.abi.value + amount;
  log_writer(signal, running_handler());
  react();
}

int64_t observe(const Condition& condition, bool blocks) {
  thread_local const Signal* polled = nullptr;
  thread_local uint64_t polled_at = 0;
  thread_local uint32_t polls = 0;
  Lock lock = enter();
  const uint64_t progress = state().recording + state().trace.entries.size();
  const bool same_poll = std::exchange(polled, condition.signal) == condition.signal;
  polls = std::exchange(polled_at, progress) == progress && same_poll ? polls + 1 : 0;
  if (!condition.met() && (blocks || polls > kSpinningPolls)) block_on(condition, lock);
  if (condition.signal->abi.value <= 0 && !in_handler()) log_host_saw(*condition.signal);
  return condition.signal->abi.value;
}

hsa_status_t create(int64_t value, hsa_signal_t* out) {
  const Lock lock = enter();
  return put(out, make_signal(value).handle());
}

template <class Times>
hsa_status_t put_times(hsa_signal_t handle, Times* out) {
  const Lock lock = enter();
  return put(out, Times{Signal::of(handle).abi.start_ts, Signal::of(handle).abi.end_ts});
}

}  // namespace

Signal& make_signal(int64_t value) {
  if (free_signals().empty()) free_signals().push_back(new Signal{});
  Signal& signal = *free_signals().back();
  free_signals().pop_back();
  signal.abi.kind = AMD_SIGNAL_KIND_USER;
  start_use(signal, value);
  return signal;
}

extern "C" {

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*, hsa_signal_t* out) {
  return create(value, out);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*, uint64_t,
                                   hsa_signal_t* out) {
  return create(value, out);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t handle) {
  const Lock lock = enter();
  if (handle.handle == 0 || Signal::of(handle).abi.kind == AMD_SIGNAL_KIND_INVALID)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  Signal& signal = Signal::of(handle);
  signal.abi.kind = AMD_SIGNAL_KIND_INVALID;
  // HSA keeps a signal alive for the handlers that wait on it.
  const auto waits_on_it = [&](const Handler& handler) { return handler.condition.signal == &signal; };
  if (std::ranges::any_of(state().handlers, waits_on_it)) return kOk;
  ++signal.use;
  free_signals().push_back(&signal);
  return kOk;
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t handle) {
  return observe({&Signal::of(handle), 0, HSA_SIGNAL_CONDITION_LT, 1, -1}, /*blocks=*/false);
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle) { return hsa_signal_load_relaxed(handle); }

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t comparison,
                                             hsa_signal_value_t value, uint64_t timeout, hsa_wait_state_t) {
  return observe({&Signal::of(handle), 0, comparison, value, -1}, /*blocks=*/timeout >= kBlockingTimeoutNs);
}

void hsa_signal_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) { store(handle, value); }
void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) { store(handle, value); }
void hsa_signal_silent_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) { store(handle, value); }
void hsa_signal_add_relaxed(hsa_signal_t handle, hsa_signal_value_t value) { add(handle, value); }
void hsa_signal_subtract_relaxed(hsa_signal_t handle, hsa_signal_value_t value) { add(handle, -value); }

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t comparison,
                                          hsa_signal_value_t value, hsa_amd_signal_handler function, void* argument) {
  const Lock lock = enter();
  state().handlers.push_back({Condition::on(handle, comparison, value), function, argument});
  react();
  return kOk;
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t*, int) { return kOk; }
hsa_status_t hsa_amd_profiling_async_copy_enable(bool) { return kOk; }

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t handle,
                                                 hsa_amd_profiling_dispatch_time_t* out) {
  return put_times(handle, out);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t handle, hsa_amd_profiling_async_copy_time_t* out) {
  return put_times(handle, out);
}

}  // extern "C"
}  // namespace fenceline::virtual_gpu
