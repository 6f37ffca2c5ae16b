#include "hip_backend/trace/traced_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/invariant.h"
#include "hip_backend/trace/packet_schedule.h"
#include "hip_backend/trace/traced_graph.h"

namespace fenceline::hip {
namespace {

constexpr std::array<NodeId, 1> kOneLaunch = {0};

std::span<const Entry> while_held(const Trace& trace) { return std::span(trace.entries).first(trace.released_at); }

PacketNodes trusted_nodes(const Trace& trace, const Graph& flat, bool has_launch_stream) {
  PacketNodes nodes = find_packet_nodes(trace, flat);
  if (!trace.doubt.empty()) throw Undecided(trace.doubt);
  if (has_launch_stream && (!nodes.entry || !nodes.exit)) {
    throw Undecided("the runtime had not submitted its packets when its calls returned");
  }
  return nodes;
}

// Narrows `seen` to what this trace of a native graph shows too.
void note_devices(const Trace& trace, const PacketNodes& nodes, const Graph& flat, std::span<SeenOn> seen) {
  std::vector<uint32_t> runs(flat.size());
  for (EntryId id = 0; id < trace.entries.size(); ++id) {
    const auto& carried = nodes.roles[id].runs;
    for (const NodeRun run : carried) ++runs[run.node];
    if (trace.entries[id].kind != Entry::Kind::kDispatch || carried.empty()) continue;
    const NodeId node = carried.front().node;
    if (seen[node] && trace.entries[id].device != flat.device(node)) seen[node] = trace.entries[id].device;
  }
  const bool has_waited = host_waited(trace);
  for (NodeId node = 0; node < flat.size(); ++node) {
    const NodeKind kind = flat.kind(node);
    // Event nodes are known by the waits for their events, and nothing waits for what the host has seen complete.
    const bool is_event = kind == NodeKind::kEventRecord || kind == NodeKind::kEventWait;
    const bool is_hidden = kind == NodeKind::kAlloc || kind == NodeKind::kFree ||
                           (is_event && has_waited && runs[node] < trace.marks.size());
    if (is_hidden && !flat.silent(node)) seen[node].reset();
  }
}

// A host node is known by its callback, and one behind a deadlock is never called. The deadlock is the fault: calling
// the node missing would tell it twice.
void hide_callbacks_behind_a_deadlock(const Trace& trace, const PacketNodes& nodes, const Graph& flat,
                                      std::span<SeenOn> seen) {
  bool is_deadlocked = false;
  std::vector<bool> has_run(flat.size());
  for (const auto& [entry, role] : std::views::zip(trace.entries, nodes.roles)) {
    is_deadlocked |= entry.waits_for_nothing && !role.is_outside;
    for (const NodeRun run : role.runs) has_run[run.node] = true;
  }
  if (!is_deadlocked) return;
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (flat.kind(node) == NodeKind::kHost && !flat.silent(node) && !has_run[node]) seen[node].reset();
  }
}

std::vector<std::string> limits_of(const Graph& flat, std::span<const SeenOn> seen) {
  std::set<std::string> notes;
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (!seen[node]) {
      notes.insert(fmt::format("{} nodes left no packets to know them by: only the order through them was judged",
                               to_string(flat.kind(node))));
    } else if (seen[node] != flat.device(node) && flat.kind(node) == NodeKind::kKernel) {
      throw PolicyFailure(FindingKind::kRejected, "the runtime ran a kernel on another device than its own");
    } else if (seen[node] != flat.device(node)) {
      notes.emplace("the runtime ran a copy or fill on another device than its node's");
    }
  }
  return {notes.begin(), notes.end()};
}

}  // namespace

Plan plan_from_traces(const Graph& graph, std::span<const Trace> traces) {
  invariant(traces.size() == 1 || traces.size() == 2, "a plan is of one launch, and perhaps of two");
  const Graph& flat = graph.flat();
  Plan plan{.is_traced = true, .has_own_stream_count = true};
  std::vector<SeenOn> seen(flat.size());
  for (NodeId node = 0; node < flat.size(); ++node) seen[node] = flat.device(node);
  std::vector<PacketNodes> nodes;
  for (const Trace& trace : traces) {
    note_devices(trace, nodes.emplace_back(trusted_nodes(trace, flat, /*has_launch_stream=*/true)), flat, seen);
    plan.packets += dispatch_count(trace);
  }
  if (traces.size() == 1) hide_callbacks_behind_a_deadlock(traces[0], nodes[0], flat, seen);
  plan.notes = limits_of(flat, seen);

  const Graph traced = plan.notes.empty() ? graph : as_traced(graph, seen);
  plan.schedule = packet_schedule(traces[0], nodes[0], traced, kOneLaunch);
  if (traces.size() == 1) return plan;
  const Graph both = twice(traced);
  plan.both_launches = packet_schedule(traces[1], nodes[1], both, {{both.inner_base(0), both.inner_base(1)}});
  return plan;
}

Schedule schedule_from_trace(const Schedule& submitted, const Trace& trace) {
  const PacketNodes nodes = trusted_nodes(trace, submitted.graph.flat(), submitted.launch_stream.has_value());
  return packet_schedule(trace, nodes, submitted.graph, kOneLaunch);
}

uint64_t dispatch_count(const Trace& trace) {
  return std::ranges::count(while_held(trace), Entry::Kind::kDispatch, &Entry::kind);
}

bool host_waited(const Trace& trace) {
  return std::ranges::contains(while_held(trace), Entry::Kind::kHostWait, &Entry::kind);
}

}  // namespace fenceline::hip
