#include "model/checking/quick_proof.h"

#include <array>
#include <bit>
#include <vector>

namespace fenceline::checking {
namespace {

// Each pass covers a band of streams. Wider schedules are left to ClockSweep.
constexpr uint32_t kBand = 4;
constexpr uint32_t kStreams = 2 * kBand;
// How many runs of each stream have finished. A node's includes its own, so it is before those whose clocks cover it.
using Clock [[gnu::vector_size(kBand * sizeof(uint32_t))]] = uint32_t;

// By OpKind.
static_assert(OpKind::kRun == OpKind{0} && OpKind::kRecord == OpKind{1} && OpKind::kWait == OpKind{2});
constexpr std::array<Clock, 3> kIfRun = {~Clock{}, Clock{}, Clock{}};
constexpr std::array<Clock, 3> kIfWait = {Clock{}, Clock{}, ~Clock{}};

Clock later(Clock a, Clock b) { return a > b ? a : b; }
Clock earlier(Clock a, Clock b) { return a < b ? a : b; }
// Zero just if `clock` covers `other`.
Clock shortfall(Clock clock, Clock other) { return later(clock, other) - clock; }

struct Seen {
  // A bit for each.
  uint32_t streams = 0;
  uint32_t runs = 0;
  uint32_t waits = 0;
};

// Absent unless the schedule is plain and keeps each owed pair whose first node is on a stream of the band.
std::optional<Seen> prove_band(const Schedule& schedule, StreamId first_stream) {
  const Graph& flat = schedule.graph.flat();
  const size_t nodes = flat.size();
  // Each event needs an op that is no run, and most have a record and a wait.
  const size_t most_events = schedule.ops.size() - nodes;
  const std::array<size_t, 3> first_slot = {0, nodes, nodes};
  std::array<size_t, 3> target_limit = {nodes, most_events / 2, most_events / 2};
  // Of the nodes, then of the events.
  std::vector<Clock> clocks(nodes + most_events / 2);

  std::array<Clock, kStreams> one_run{};
  for (uint32_t lane = 0; lane < kBand; ++lane) one_run[first_stream + lane][lane] = 1;
  const StreamId launch = *schedule.launch_stream;
  std::array<Clock, kStreams> streams{};
  streams[launch] = one_run[launch];
  Seen seen;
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
    const Clock now = later(streams[op.stream], awaited) + (one_run[op.stream] & kIfRun[kind]);
    streams[op.stream] = now;
    target = awaited | (now & ~kIfWait[kind]);
    seen.streams |= 1U << op.stream;
    seen.runs += op.kind == OpKind::kRun;
    seen.waits += op.kind == OpKind::kWait;
  }

  Clock first = ~Clock{};
  Clock last{};
  for (const Clock clock : std::span(clocks).first(nodes)) {
    first = earlier(first, clock);
    last = later(last, clock);
  }
  Clock owed = shortfall(first, one_run[launch]) | shortfall(streams[launch], last);
  for (const auto [from, to] : flat.edges()) owed |= shortfall(clocks[to], clocks[from]);
  if ((owed[0] | owed[1] | owed[2] | owed[3]) != 0) return std::nullopt;
  return seen;
}

}  // namespace

std::optional<PlainCounts> quick_proof(const Schedule& schedule) {
  const Graph& flat = schedule.graph.flat();
  const bool may_be_plain = schedule.launch_stream.value_or(kBand) < kBand && schedule.ops.size() >= flat.size() &&
                            !flat.has_silent_nodes() && flat.buffer_count() == 0;
  const std::optional<Seen> seen = may_be_plain ? prove_band(schedule, 0) : std::nullopt;
  // A node that never ran has not seen kEntry. With none missing, this count shows that none ran twice.
  if (!seen || seen->runs != flat.size()) return std::nullopt;
  if (seen->streams >> kBand != 0 && !prove_band(schedule, kBand)) return std::nullopt;
  return PlainCounts{.streams = static_cast<uint32_t>(std::popcount(seen->streams)), .waits = seen->waits};
}

}  // namespace fenceline::checking
