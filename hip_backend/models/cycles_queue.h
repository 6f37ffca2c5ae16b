// Blender Cycles' HIP and HIPRT queue, as a model over our launches and schedules.
//
// A queue is one stream. Its device has a *sticky error*, which keeps the first failure and stops all later kernels.
// The first intersection kernel makes a traversal *stack* that all queues share: a write that no argument declares.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hip_backend/models/launch.h"
#include "model/schedule.h"

namespace fenceline::cycles {

inline constexpr size_t kMaxArguments = 19;
inline constexpr uint32_t kIntersectionBlock = 256;
// Stands for the stack's descriptor in an argument list.
inline constexpr int kStackArgument = -1;

struct Kernel {
  bool intersects = false;
  // Ignored for an intersection kernel.
  uint32_t block = 64;
};

// What the device does with a call. Both are a LaunchProbe's or a model's in tests.
struct Driver {
  std::function<LaunchOutcome(const Launch&)> launch;
  std::function<bool()> allocate_stack;
  uint64_t stack_threads = 16 * 64 * 2048;
};

// All that the six checks look at.
struct Call {
  enum class Kind : uint8_t { kEnqueue, kCopy, kSynchronize };
  Kind kind;
  StreamId queue = 0;
  bool returned = true;
  // The hipError_t that it ran into, and the sticky error after it.
  uint32_t failure = 0;
  uint32_t sticky_error = 0;

  Kernel kernel;
  int work = 0;
  // The caller's list before and after, and the one launched.
  std::vector<int> arguments;
  std::vector<int> arguments_after;
  std::vector<int> launched_arguments;
  std::optional<Launch> launch;
  bool allocated_stack = false;
};

class Device {
 public:
  // kAsBuilt keeps upstream's weak spots, and kRepaired passes every check.
  enum class Variant : uint8_t { kAsBuilt, kRepaired };

  Device(Variant variant, Driver driver) : variant_(variant), driver_(std::move(driver)) {}

  bool enqueue(StreamId queue, Kernel kernel, int work, const std::vector<int>& arguments);
  // A copy or memset. It sets the sticky error if it fails, but does not test it first.
  void copy(StreamId queue, uint32_t failure = 0);
  bool synchronize(StreamId queue);

  const std::vector<Call>& history() const { return history_; }
  // What reached the streams, for the checker and for any backend. Intersection kernels write the buffer "stack".
  Schedule schedule() const;

 private:
  bool finish(Call call, bool returned, uint32_t failure = 0);
  void run(StreamId queue, Node node);

  Variant variant_;
  Driver driver_;
  uint32_t sticky_error_ = 0;
  bool has_stack_ = false;
  std::vector<Call> history_;
  std::vector<Node> nodes_;
  std::vector<Op> ops_;
};

enum class Check : uint8_t {
  kStickyError,   // No kernel is launched after an error, and the first error is the one kept.
  kGrid,          // The grid is the fewest blocks that cover the work, and no work launches nothing.
  kStack,         // The stack is made once, before its first use, and covers the threads that use it.
  kArguments,     // The caller's are unchanged. The launched ones gain the stack, and stay within the limit.
  kSkipsVisible,  // After a launch was skipped, synchronize fails.
  kHiddenWrite,   // Intersection kernels are ordered, whichever streams they are on.
};

// Ascending.
std::vector<Check> broken_checks(const std::vector<Call>& history, const Schedule& schedule, uint64_t stack_threads);

}  // namespace fenceline::cycles
