// What passes between fenceline and its worker: a line of numbers, which may end in text. Both ends are always of one
// build, so it has no version and leaves out what a runtime has no use for, such as names.
#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/schedule.h"

namespace fenceline::hip {

enum class Request : uint8_t {
  kHello,
  kRenew,          // The next request meets a runtime that has served no case.
  kTraceGraph,     // A graph. Answer: a Trace of one launch, and one of two.
  kTraceSchedule,  // A schedule. Answer: a Trace.
  kStampGraph,     // A Pace and a graph. Answer: Stamps.
  kStampSchedule,  // A Pace and a schedule. Answer: Stamps.
  kLaunch,         // A Launch. Answer: its LaunchOutcome.
};

// Starts each answer. The last two are followed by a wait status. The others are followed by whether the worker is now
// leaving, and then by the result or the cause in words.
enum class Status : uint8_t { kDone, kRejected, kUndecided, kCrashed, kTimedOut };

// Each takes a hardware queue, and the virtual GPU must keep some for the runtime's own.
inline constexpr size_t kMaxSubmittedStreams = 1024;

struct StreamDevice {
  StreamId stream;
  DeviceId device;

  auto fields(this auto& self) { return std::tie(self.stream, self.device); }
};

// The packets of some launches as ops. Node `v` of launch `l` is `l * flat.size() + v`.
struct Trace {
  std::vector<Op> ops;
  // These three are as in Schedule.
  std::vector<StreamDevice> stream_devices;
  Scope release = Scope::kSystem;
  Scope acquire = Scope::kSystem;
  // By node of the flat graph: where it ran, or kNoTrace if it leaves no packet to know it by.
  std::vector<uint32_t> devices;
  uint64_t packets = 0;
  // The host blocked on the device, which may have ordered more than was asked.
  bool host_waited = false;

  static constexpr uint32_t kNoTrace = ~0U;
  auto fields(this auto& self) {
    return std::tie(self.ops, self.stream_devices, self.release, self.acquire, self.devices, self.packets,
                    self.host_waited);
  }
};

// kEntry, kExit and then the nodes of the flat graph each have a slot.
using Slot = uint32_t;
inline constexpr Slot kFirstNodeSlot = 2;
inline Slot slot_of(NodeId node) { return node >= kEntry ? node - kEntry : node + kFirstNodeSlot; }
inline NodeId node_in(Slot slot) { return slot < kFirstNodeSlot ? kEntry + slot : slot - kFirstNodeSlot; }

// How to steer a run on a real GPU.
struct Pace {
  // By slot.
  std::vector<uint32_t> spin_ns;
  // Hold every stream at kEntry until all is submitted, so that the host's speed plays no part.
  bool fill_queues_first = false;
  // Launches before the one that is stamped.
  uint32_t warm_ups = 0;

  auto fields(this auto& self) { return std::tie(self.spin_ns, self.fill_queues_first, self.warm_ups); }
};

// All zero for a slot that did not run.
struct Stamp {
  // From one counter that all kernels advance, so these decide order.
  uint64_t start_count;
  uint64_t end_count;
  uint64_t start_ns;
  uint64_t end_ns;

  auto fields(this auto& self) { return std::tie(self.start_count, self.end_count, self.start_ns, self.end_ns); }
};

// A record that lists its members, for both directions.
template <class Record>
concept HasFields = requires(Record record) { record.fields(); };

class WireWriter {
 public:
  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  WireWriter& operator<<(Number number) {
    std::array<char, 21> digits;
    line_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), static_cast<uint64_t>(number)).ptr);
    line_ += ' ';
    return *this;
  }
  template <class Element>
  WireWriter& operator<<(const std::vector<Element>& elements) {
    *this << elements.size();
    for (const Element& element : elements) *this << element;
    return *this;
  }
  WireWriter& operator<<(const HasFields auto& record) {
    std::apply([this](const auto&... fields) { (*this << ... << fields); }, record.fields());
    return *this;
  }
  // Must come last.
  WireWriter& operator<<(std::string_view text);
  WireWriter& operator<<(const Graph& graph);
  WireWriter& operator<<(const Op& op);
  WireWriter& operator<<(const Schedule& schedule);

  const std::string& line() const { return line_; }

 private:
  std::string line_;
};

class WireReader {
 public:
  explicit WireReader(std::string line) : line_(std::move(line)) {}

  template <class Value>
  Value read() {
    Value value{};
    *this >> value;
    return value;
  }
  template <class Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  WireReader& operator>>(Number& number) {
    number = static_cast<Number>(next_number());
    return *this;
  }
  template <class Element>
  WireReader& operator>>(std::vector<Element>& elements) {
    elements.resize(next_number());
    for (Element& element : elements) *this >> element;
    return *this;
  }
  WireReader& operator>>(HasFields auto& record) {
    std::apply([this](auto&... fields) { (*this >> ... >> fields); }, record.fields());
    return *this;
  }
  WireReader& operator>>(std::string& text);
  WireReader& operator>>(Graph& graph);
  WireReader& operator>>(Op& op);
  WireReader& operator>>(Schedule& schedule);

 private:
  uint64_t next_number();

  std::string line_;
  size_t position_ = 0;
};

}  // namespace fenceline::hip
