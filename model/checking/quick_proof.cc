#include "model/checking/quick_proof.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace fenceline::checking {
namespace {

constexpr uint32_t kStreams = 4;
// How many runs of each stream have finished. A node's includes its own, so it is before those whose clocks cover it.
using Clock [[gnu::vector_size(kStreams * sizeof(uint32_t))]] = uint32_t;

constexpr std::array<Clock, kStreams> kOneRun = {Clock{1, 0, 0, 0}, Clock{0, 1, 0, 0}, Clock{0, 0, 1, 0},
                                                 Clock{0, 0, 0, 1}};
// By OpKind.
static_assert(OpKind::kRun == OpKind{0} && OpKind::kRecord == OpKind{1} && OpKind::kWait == OpKind{2});
constexpr std::array<Clock, 3> kIfRun = {~Clock{}, Clock{}, Clock{}};
constexpr std::array<Clock, 3> kIfWait = {Clock{}, Clock{}, ~Clock{}};

Clock later(Clock a, Clock b) { return a > b ? a : b; }
Clock earlier(Clock a, Clock b) { return a < b ? a : b; }
// Zero just if `clock` covers `other`.
Clock shortfall(Clock clock, Clock other) { return later(clock, other) - clock; }

bool may_be_plain(const Schedule& schedule) {
  const Graph& flat = schedule.graph.flat();
  return schedule.launch_stream.value_or(kStreams) < kStreams && !flat.has_silent_nodes() && flat.buffer_count() == 0;
}

}  // namespace

std::optional<PlainCounts> quick_proof(const Schedule& schedule) {
  if (!may_be_plain(schedule)) return std::nullopt;
  const Graph& flat = schedule.graph.flat();
  const size_t nodes = flat.size();
  if (schedule.ops.size() < nodes) return std::nullopt;
  // Each event needs an op that is no run, and most have a record and a wait.
  const size_t most_events = schedule.ops.size() - nodes;
  const std::array<size_t, 3> first_slot = {0, nodes, nodes};
  std::array<size_t, 3> target_limit = {nodes, most_events / 2, most_events / 2};
  // Of the nodes, then of the events.
  std::vector<Clock> clocks(nodes + most_events / 2);

  const StreamId launch = *schedule.launch_stream;
  std::array<Clock, kStreams> streams{};
  streams[launch] = kOneRun[launch];
  uint32_t used_streams = 0;
  uint32_t runs = 0;
  uint32_t waits = 0;
  for (const Op op : schedule.ops) {
    const auto kind = static_cast<size_t>(op.kind);
    if (op.kind > OpKind::kWait || op.any_order || op.stream >= kStreams) return std::nullopt;
    if (op.target >= target_limit[kind]) [[unlikely]] {
      if (op.kind == OpKind::kRun || op.target >= most_events) return std::nullopt;
      target_limit = {nodes, most_events, most_events};
      clocks.resize(nodes + most_events);
    }
    Clock& target = clocks[first_slot[kind] + op.target];
    const Clock awaited = target & kIfWait[kind];
    const Clock now = later(streams[op.stream], awaited) + (kOneRun[op.stream] & kIfRun[kind]);
    streams[op.stream] = now;
    target = awaited | (now & ~kIfWait[kind]);
    used_streams |= 1U << op.stream;
    runs += op.kind == OpKind::kRun;
    waits += op.kind == OpKind::kWait;
  }

  Clock first = ~Clock{};
  Clock last{};
  for (const Clock clock : std::span(clocks).first(nodes)) {
    first = earlier(first, clock);
    last = later(last, clock);
  }
  // A node that never ran has seen nothing of kEntry either. With none missing, none can have run twice.
  if (first[launch] == 0 || runs != nodes) return std::nullopt;
  Clock owed = shortfall(streams[launch], last);
  for (const auto [from, to] : flat.edges()) owed |= shortfall(clocks[to], clocks[from]);
  if ((owed[0] | owed[1] | owed[2] | owed[3]) != 0) return std::nullopt;
  return PlainCounts{.streams = static_cast<uint32_t>(std::popcount(used_streams)), .waits = waits};
}

}  // namespace fenceline::checking
