#include "hip_backend/trace/packet_nodes.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <unordered_map>

#include "base/error.h"
#include "hip_backend/calls/node_kernel.h"

namespace fenceline::hip {
namespace {

std::optional<Slot> slot_in(const Entry& entry) {
  constexpr size_t kWord = offsetof(KernelArguments, slot) / sizeof(uint64_t);
  if (entry.dispatch.kernel != kNodeKernelName || entry.dispatch.arguments.size() <= kWord) return std::nullopt;
  return static_cast<Slot>(entry.dispatch.arguments[kWord]);
}

class Finder {
 public:
  Finder(const Trace& trace, const Graph& flat) : entries_(trace.entries), flat_(flat), launch_starts_(trace.marks) {
    found_.roles.resize(entries_.size());
    for (const auto [label, address] : trace.buffers) writers_.emplace(address, checked(label));
  }

  PacketNodes find() && {
    for (EntryId id = 0; id < entries_.size(); ++id) recognise(id);
    if (probe_queue_ || source_queue_) find_event_nodes();
    return std::move(found_);
  }

 private:
  NodeId checked(NodeId node) const {
    if (node >= flat_.size()) throw Undecided("a kernel was dispatched with arguments that it was never given");
    return node;
  }

  void assign(EntryId carrier, NodeId node, EntryId submitted_at) {
    const uint32_t started = std::ranges::upper_bound(launch_starts_, submitted_at) - launch_starts_.begin();
    found_.roles[carrier].runs.push_back({.launch = std::max(started, 1U) - 1, .node = checked(node)});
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
    } else {
      assign(id, node_in(slot), id);
    }
  }

  // The runtime's own fill and copy kernels take the destination at a place that varies by release.
  void recognise_transfer(EntryId id) {
    const Entry& entry = entries_[id];
    const bool is_dma = entry.kind == Entry::Kind::kCopy;
    const std::string& kernel = entry.dispatch.kernel;
    for (const uint64_t address : is_dma
                                      ? std::span(&entry.copy.destination, 1)
                                      : std::span(entry.dispatch.arguments.data(), entry.dispatch.arguments.size())) {
      const auto writer = writers_.find(address);
      if (writer == writers_.end()) continue;
      const NodeKind kind = flat_.kind(writer->second);
      const bool copies = is_dma || kernel.contains("copy");
      if (kind == NodeKind::kMemcpy ? !copies : !kernel.contains("fill")) {
        throw Undecided("a " + std::string(to_string(kind)) + " node's memory was written by " +
                        (copies ? "a copy" : kernel));
      }
      return assign(id, writer->second, id);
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
  const Graph& flat_;
  // By the address of its destination, each copy or fill.
  std::unordered_map<uint64_t, NodeId> writers_;
  std::span<const EntryId> launch_starts_;
  PacketNodes found_;
  std::optional<uint32_t> probe_queue_;
  std::optional<uint32_t> source_queue_;
};

}  // namespace

std::vector<std::string> PacketNodes::role_texts() const {
  std::vector<std::string> texts(roles.size());
  for (EntryId id = 0; id < roles.size(); ++id) {
    if (id == entry || id == exit) texts[id] = id == entry ? " @entry" : " @exit";
    for (const auto [launch, node] : roles[id].runs) {
      texts[id] += " runs " + std::to_string(node) + (launch == 0 ? "" : " of launch " + std::to_string(launch + 1));
    }
  }
  return texts;
}

PacketNodes find_packet_nodes(const Trace& trace, const Graph& flat) { return Finder(trace, flat).find(); }

}  // namespace fenceline::hip
