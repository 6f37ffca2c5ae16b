// The virtual GPU is a stand-in for libhsa-runtime64 that consumes AQL packets and executes no GPU code. This is what a
// test harness in the same process sees of it.
//
// A runtime leaves out the wait for a signal that it finds complete, so on a device that runs freely the packets depend
// on timing. A recording therefore *holds* the device: nothing finishes unless the host blocks on it, and every wait
// that the runtime would ever need shows in the log.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fenceline::virtual_gpu {

inline constexpr uint32_t kDeviceCount = 2;
inline constexpr uint32_t kMaxQueues = 4096;

// A position in the log.
using EntryId = uint32_t;

struct Entry {
  enum class Kind : uint8_t {
    kDispatch,
    kBarrier,   // Barrier-AND or barrier-value: it blocks its queue until its signals are complete.
    kCopy,      // On a DMA engine, ordered by signals alone.
    kHandler,   // One run of an asynchronous signal handler. Host nodes are called from these.
    kHostWait,  // The host saw a signal complete, and so do all later submissions.
  };

  Kind kind;
  // Of a packet: its hardware queue, that queue's device, and its AQL header.
  uint32_t queue = 0;
  uint32_t device = 0;
  uint16_t header = 0;
  // It has a completion signal.
  bool signals = false;
  // It waits for a signal that nothing submitted will complete.
  bool waits_for_nothing = false;
  // The entries whose signal updates release it.
  std::vector<EntryId> after;
  // Of a dispatch: its kernel, valid while the module is loaded, and the first of its arguments as they were at the
  // doorbell. Of a copy: destination, source and size.
  std::string_view kernel;
  std::array<uint64_t, 8> arguments{};
  // Of a handler: see Control::label().
  std::vector<uint32_t> labels;

  bool is_packet() const { return kind == Kind::kDispatch || kind == Kind::kBarrier; }
  // It starts only when all earlier packets of its queue have finished.
  bool has_barrier_bit() const;
  // As hsa_fence_scope_t: 0 for none, 1 for its own device and 2 for the system.
  uint8_t acquire_scope() const;
  uint8_t release_scope() const;
};

struct Log {
  std::vector<Entry> entries;
  // Why the entries cannot be trusted to show the order, if they cannot.
  std::string doubt;
};

class Control {
 public:
  // Signal handlers need a thread, which a fork would lose: stop it before one, and start it again after.
  virtual void start_thread() = 0;
  virtual void stop_thread() = 0;

  // Finishes earlier work, empties the log and holds the device.
  virtual void hold() = 0;
  virtual EntryId log_size() = 0;
  // Lets everything finish that can, and returns whether all did. The log goes on.
  virtual bool release() = 0;
  virtual Log take_log() = 0;

  // From a host callback: marks the handler that is running it.
  virtual void label(uint32_t value) = 0;
  // Stands in for kernel code: it is called as each dispatch finishes, and may not call into HSA.
  virtual void set_kernel_body(std::function<void(const Entry&)> body) = 0;
  // The first call or attribute asked for that the virtual GPU lacks, since the last time this was asked.
  virtual std::string take_unsupported() = 0;

 protected:
  ~Control() = default;
};

inline constexpr int kBarrierBitShift = 8;
inline constexpr int kAcquireScopeShift = 9;
inline constexpr int kReleaseScopeShift = 11;
inline constexpr int kAgentScope = 1;
inline constexpr int kSystemScope = 2;
inline bool Entry::has_barrier_bit() const { return ((header >> kBarrierBitShift) & 1) != 0; }
inline uint8_t Entry::acquire_scope() const { return (header >> kAcquireScopeShift) & 3; }
inline uint8_t Entry::release_scope() const { return (header >> kReleaseScopeShift) & 3; }

}  // namespace fenceline::virtual_gpu

extern "C" fenceline::virtual_gpu::Control* fenceline_virtual_gpu();
