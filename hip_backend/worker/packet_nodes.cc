#include "hip_backend/worker/packet_nodes.h"

#include <algorithm>
#include <map>

#include "model/error.h"

namespace fenceline::hip {
namespace {

using virtual_gpu::Entry;
using virtual_gpu::EntryId;

std::optional<Slot> slot_in(const Entry& entry) {
  if (entry.kernel != "node") return std::nullopt;
  return static_cast<Slot>(entry.arguments[offsetof(KernelArguments, slot) / sizeof(uint64_t)]);
}

class Finder {
 public:
  Finder(const virtual_gpu::Log& log, const Workload& workload, std::span<const EntryId> launch_starts)
      : entries_(log.entries), workload_(workload), launch_starts_(launch_starts) {
    found_.roles.resize(entries_.size());
  }

  PacketNodes find() && {
    for (EntryId id = 0; id < entries_.size(); ++id) recognise(id);
    if (probe_queue_ || source_queue_) find_event_nodes();
    return std::move(found_);
  }

 private:
  void assign(EntryId carrier, NodeId node, EntryId submitted_at) {
    const auto later_launches = std::ranges::upper_bound(launch_starts_.subspan(1), submitted_at);
    const size_t launch = later_launches - launch_starts_.subspan(1).begin();
    found_.roles[carrier].nodes.push_back(launch * workload_.flat().size() + node);
  }

  void recognise(EntryId id) {
    const Entry& entry = entries_[id];
    if (const std::optional<Slot> slot = slot_in(entry)) {
      recognise_kernel(id, *slot);
    } else if (entry.kind == Entry::Kind::kDispatch || entry.kind == Entry::Kind::kCopy) {
      recognise_transfer(id);
    }
    for (const NodeId node : entry.labels) assign(id, node, entry.after.empty() ? id : std::ranges::max(entry.after));
  }

  void recognise_kernel(EntryId id, Slot slot) {
    if ((slot & kProbeFlag) != 0) {
      probe_queue_ = entries_[id].queue;
    } else if ((slot & kSourceFlag) != 0) {
      source_queue_ = entries_[id].queue;
    } else if (slot < kFirstNodeSlot) {
      (node_in(slot) == kEntry ? found_.entry : found_.exit) = id;
    } else if (node_in(slot) < workload_.flat().size()) {
      assign(id, node_in(slot), id);
    } else {
      throw Undecided("a kernel was dispatched with arguments that it was never given");
    }
  }

  // The runtime's own fill and copy kernels take the destination at a place that varies by release.
  void recognise_transfer(EntryId id) {
    const Entry& entry = entries_[id];
    for (const uint64_t argument : entry.arguments) {
      const NodeId node = workload_.node_writing(argument);
      if (node == kNoNode) continue;
      const bool copies = entry.kind == Entry::Kind::kCopy || entry.kernel.contains("copy");
      if (workload_.flat().kind(node) == NodeKind::kMemcpy ? !copies : !entry.kernel.contains("fill")) {
        throw Undecided("a " + std::string(to_string(workload_.flat().kind(node))) + " node's memory was written by " +
                        std::string(copies ? "a copy" : entry.kernel));
      }
      return assign(id, node, id);
    }
  }

  // A marker with more than five waits takes several barrier packets, of which only the last signals.
  EntryId end_of_marker(EntryId id) const {
    while (!entries_[id].signals && id + 1 < entries_.size() && entries_[id + 1].kind == Entry::Kind::kBarrier &&
           entries_[id + 1].queue == entries_[id].queue) {
      ++id;
    }
    return id;
  }

  void find_event_nodes() {
    // For each entry of the source stream, the event_wait node whose event it is part of.
    std::map<EntryId, NodeId> awaited_by;
    NodeId latest_source = kNoNode;
    std::vector<EntryId> probed;
    for (EntryId id = 0; id < entries_.size(); ++id) {
      const Entry& entry = entries_[id];
      const std::optional<Slot> slot = slot_in(entry);
      const bool is_probe = entry.is_packet() && entry.queue == probe_queue_;
      const bool is_source = entry.is_packet() && entry.queue == source_queue_;
      found_.roles[id].is_outside = is_probe || is_source;
      if (is_source) {
        if (slot) latest_source = node_in(*slot & ~kSourceFlag);
        awaited_by[id] = latest_source;
      } else if (is_probe) {
        probed.insert(probed.end(), entry.after.begin(), entry.after.end());
        std::erase_if(probed, [&](EntryId other) {
          return entries_[other].kind == Entry::Kind::kHandler || found_.roles[other].is_outside;
        });
        if (slot && !probed.empty()) assign(std::ranges::max(probed), node_in(*slot & ~kProbeFlag), id);
        if (slot) probed.clear();
      } else if (entry.is_packet()) {
        for (const EntryId source : entry.after) {
          // Only the first to wait for it is the node.
          if (const auto waited = awaited_by.extract(source); waited && waited.mapped() != kNoNode)
            assign(end_of_marker(id), waited.mapped(), id);
        }
      }
    }
  }

  const std::vector<Entry>& entries_;
  const Workload& workload_;
  std::span<const EntryId> launch_starts_;
  PacketNodes found_;
  std::optional<uint32_t> probe_queue_;
  std::optional<uint32_t> source_queue_;
};

}  // namespace

PacketNodes find_packet_nodes(const virtual_gpu::Log& log, const Workload& workload,
                              std::span<const EntryId> launch_starts) {
  return Finder(log, workload, launch_starts).find();
}

}  // namespace fenceline::hip
