#include "hip_backend/worker/tracing.h"

#include <algorithm>
#include <iostream>

#include "hip_backend/worker/packet_ops.h"
#include "model/error.h"

namespace fenceline::hip {
namespace {

using virtual_gpu::Entry;

void print(const virtual_gpu::Log& log, const PacketNodes& nodes) {
  constexpr std::array kKinds = {"dispatch", "barrier", "copy", "handler", "host-wait"};
  for (size_t id = 0; id < log.entries.size(); ++id) {
    const Entry& entry = log.entries[id];
    std::cerr << '#' << id << ' ' << kKinds[static_cast<size_t>(entry.kind)];
    if (entry.is_packet())
      std::cerr << " queue " << entry.queue << " header 0x" << std::hex << entry.header << std::dec;
    if (!entry.kernel.empty()) std::cerr << ' ' << entry.kernel;
    if (id == nodes.entry || id == nodes.exit) std::cerr << (id == nodes.entry ? " @entry" : " @exit");
    for (const NodeId node : nodes.roles[id].nodes) std::cerr << " runs " << node;
    for (const virtual_gpu::EntryId earlier : entry.after) std::cerr << " after #" << earlier;
    std::cerr << '\n';
  }
}

std::vector<uint32_t> devices_used(const virtual_gpu::Log& log, const PacketNodes& nodes, const Submission& submission,
                                   const Graph& flat, uint32_t launches, bool host_waited) {
  std::vector<uint32_t> packets(flat.size());
  for (const PacketNodes::Role& role : nodes.roles) {
    for (const NodeId node : role.nodes) ++packets[node % flat.size()];
  }
  std::vector<uint32_t> devices(flat.size());
  for (NodeId node = 0; node < flat.size(); ++node) {
    // Event nodes are known by the waits for their events, and nothing waits for what the host has seen complete.
    const bool is_event = flat.kind(node) == NodeKind::kEventRecord || flat.kind(node) == NodeKind::kEventWait;
    const bool is_hidden = !submission.leaves_trace(node) || (is_event && host_waited && packets[node] < launches);
    devices[node] = is_hidden && !flat.silent(node) ? Trace::kNoTrace : flat.device(node);
  }
  for (size_t id = 0; id < log.entries.size(); ++id) {
    if (log.entries[id].kind != Entry::Kind::kDispatch || nodes.roles[id].nodes.empty()) continue;
    devices[nodes.roles[id].nodes.front() % flat.size()] = log.entries[id].device;
  }
  return devices;
}

}  // namespace

Tracing trace_packets(virtual_gpu::Control& gpu, Submission& submission, const Workload& workload, uint32_t launches) {
  std::vector<virtual_gpu::EntryId> launch_starts;
  gpu.hold();
  submission.submit_entry();
  for (uint32_t launch = 0; launch < launches; ++launch) {
    launch_starts.push_back(gpu.log_size());
    submission.submit();
  }
  submission.submit_exit();
  const virtual_gpu::EntryId submitted = gpu.log_size();
  const bool is_stuck = !gpu.release();
  if (!is_stuck && submission.launch_stream() != nullptr) HIP_CALL(hipStreamSynchronize, submission.launch_stream());
  const virtual_gpu::Log log = gpu.take_log();
  if (!is_stuck) submission.finish();

  const PacketNodes nodes = find_packet_nodes(log, workload, launch_starts);
  static const bool prints_packets = getenv("FENCELINE_PRINT_PACKETS") != nullptr;
  if (prints_packets) print(log, nodes);
  if (!log.doubt.empty()) throw Undecided(log.doubt);
  if (submission.launch_stream() != nullptr && (!nodes.entry || !nodes.exit)) {
    throw Undecided("the runtime had not submitted its packets when its calls returned");
  }
  const auto own = std::span(log.entries).first(submitted);
  const bool host_waited = std::ranges::contains(own, Entry::Kind::kHostWait, &Entry::kind);
  Trace trace = packet_ops(log, nodes, /*fences=*/workload.flat().buffer_count() > 0);
  trace.devices = devices_used(log, nodes, submission, workload.flat(), launches, host_waited);
  trace.packets = std::ranges::count(own, Entry::Kind::kDispatch, &Entry::kind);
  trace.host_waited = host_waited;
  return {.trace = std::move(trace), .is_stuck = is_stuck};
}

}  // namespace fenceline::hip
