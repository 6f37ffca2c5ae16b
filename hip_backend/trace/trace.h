// A trace: all that the virtual GPU saw a runtime do during one recording. It is plain data, the same whatever drove
// the runtime, and knows nothing of graphs. trace_file.h saves it, and traced_plan.h turns it into a schedule.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace fenceline::hip {

// A position in Trace::entries.
using EntryId = uint32_t;
// A run makes millions of entries, so their usual short lists are kept in place.
using EntryIds = boost::container::small_vector<EntryId, 2>;

// The fields of an AQL header. virtual_gpu/control.cc holds them to hsa.h.
inline constexpr int kBarrierBitShift = 8;
inline constexpr int kAcquireScopeShift = 9;
inline constexpr int kReleaseScopeShift = 11;
inline constexpr int kAgentScope = 1;
inline constexpr int kSystemScope = 2;

struct Dispatch {
  std::string kernel;
  // In work-items.
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> workgroup{};
  // All of its kernarg segment as it was at the doorbell, with zeros up to a whole word.
  boost::container::small_vector<uint64_t, 3> arguments;

  bool operator==(const Dispatch&) const = default;
};

struct DmaCopy {
  uint64_t destination = 0;
  uint64_t source = 0;
  uint64_t bytes = 0;

  bool operator==(const DmaCopy&) const = default;
};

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
  EntryIds after;

  // Each of these three is empty but for its own kind. A handler has the labels of the host functions that it called.
  Dispatch dispatch;
  DmaCopy copy;
  std::vector<uint32_t> labels;

  bool is_packet() const { return kind == Kind::kDispatch || kind == Kind::kBarrier; }
  // It starts only when all earlier packets of its queue have finished.
  bool has_barrier_bit() const { return ((header >> kBarrierBitShift) & 1) != 0; }
  // As hsa_fence_scope_t: 0 for none, or kAgentScope or kSystemScope.
  uint8_t acquire_scope() const { return (header >> kAcquireScopeShift) & 3; }
  uint8_t release_scope() const { return (header >> kReleaseScopeShift) & 3; }

  bool operator==(const Entry&) const = default;
};

// The runtime took a block from HSA, or gave one back.
struct Allocation {
  bool is_freed;
  uint64_t address;
  uint64_t bytes;
  // How many entries there were by then.
  EntryId position;

  bool operator==(const Allocation&) const = default;
};

// Memory that was there before the recording, and that its driver wants to know again.
struct LabelledBuffer {
  uint32_t label;
  uint64_t address;

  bool operator==(const LabelledBuffer&) const = default;
};

struct Trace {
  // In the order of submission, except that a handler stands where it ran.
  std::vector<Entry> entries;
  std::vector<Allocation> allocations;
  std::vector<LabelledBuffer> buffers;
  // How many entries there were at each of the driver's marks, and when it let the device go.
  std::vector<EntryId> marks;
  EntryId released_at = 0;
  // Some packets can never finish.
  bool is_stuck = false;
  // Why the entries cannot be trusted to show the order, if they cannot.
  std::string doubt;

  bool operator==(const Trace&) const = default;
};

}  // namespace fenceline::hip
