// What the virtual GPU's HSA entry points share. One lock guards all but the queues' indices.
#pragma once

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <string_view>

#include "hip_backend/virtual_gpu/control.h"

namespace fenceline::virtual_gpu {

inline constexpr hsa_status_t kOk = HSA_STATUS_SUCCESS;
inline constexpr EntryId kNotLogged = ~EntryId{0};

// Agent handles: the CPU, then the GPUs.
inline constexpr uint64_t kCpuAgent = 1;
inline constexpr uint64_t kFirstGpuAgent = 2;
inline constexpr size_t kDeviceMemoryBytes = size_t{16} << 30;

struct Queue;

struct Signal {
  // First, since the runtime casts a handle to this.
  amd_signal_t abi;
  // Signals are recycled. Each store by the host starts a new use, with no writers.
  uint64_t use = 0;
  // The entries of recording number `recording` that have changed it in this use.
  std::vector<EntryId> writers;
  uint64_t recording = 0;
  // Where the work that will change it next is waiting, and that work's entry.
  Queue* producer = nullptr;
  EntryId producer_entry = kNotLogged;
  Queue* doorbell_of = nullptr;

  static Signal& of(hsa_signal_t handle) { return *reinterpret_cast<Signal*>(handle.handle); }
  hsa_signal_t handle() const { return {reinterpret_cast<uint64_t>(this)}; }
};

struct Condition {
  Signal* signal;
  uint64_t use;
  hsa_signal_condition_t comparison;
  int64_t value;
  int64_t mask;

  static Condition on(hsa_signal_t handle, hsa_signal_condition_t comparison, int64_t value, int64_t mask = -1) {
    return {&Signal::of(handle), Signal::of(handle).use, comparison, value, mask};
  }
  static Condition complete(hsa_signal_t handle) { return on(handle, HSA_SIGNAL_CONDITION_EQ, 0); }
  bool met() const;
};

// A packet or copy that has been submitted and has not finished.
struct Work {
  Entry entry;
  EntryId id = kNotLogged;
  std::vector<Condition> waits;
  Signal* completion = nullptr;
  uint64_t completion_use = 0;
};

struct Queue {
  // First, since the runtime casts to this.
  amd_queue_t abi{};
  uint32_t device = 0;
  bool in_use = false;
  // Copied out of the ring at the doorbell, because the runtime spins while a ring is full.
  std::deque<Work> pending;
};

struct Handler {
  Condition condition;
  hsa_amd_signal_handler function;
  void* argument;
};

using Lock = std::unique_lock<std::mutex>;

struct State {
  std::mutex mutex;
  // Counts entry points, so that the watchdog can tell a host that is asleep elsewhere.
  uint64_t calls = 0;
  bool held = false;
  bool logging = false;
  uint64_t recording = 0;
  hip::Trace trace;
  Lacking lacking;
  std::function<void(const Entry&)> kernel_body;

  // The queues with pending work. The DMA engines count as one.
  std::vector<Queue*> busy;
  Queue copies;
  std::deque<Handler> handlers;
  bool handler_running = false;
  pid_t handler_thread = 0;
  // The handler thread waits for the first, and blocked hosts for the second.
  std::condition_variable handlers_due;
  std::condition_variable progress;
};

// Never destroyed, since the runtime calls in from its own exit handlers.
inline State& state() {
  static auto* const instance = new State;
  return *instance;
}

// Each entry point that touches shared state starts with this.
Lock enter();

// These note what the virtual GPU lacks and return the status to answer with. They take the lock themselves.
int refuse_call(std::string_view name);
hsa_status_t unknown_attribute(std::string_view call, int attribute);

// Attributes are written at their exact width.
template <class Value>
hsa_status_t put(void* out, const Value& value) {
  std::memcpy(out, static_cast<const void*>(&value), sizeof(Value));  // NOLINT(bugprone-sizeof-expression)
  return kOk;
}

bool is_asleep(pid_t thread);
uint64_t now_ns();

}  // namespace fenceline::virtual_gpu
