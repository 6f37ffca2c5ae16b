// Finds which entries of a trace are which nodes, by the stand-in work that calls/call_writer.h gave them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>
#include <vector>

#include "hip_backend/trace/trace.h"
#include "model/graph.h"

namespace fenceline::hip {

// A node of the flat graph, in one of a trace's launches. Those count from 0, by the trace's marks.
struct NodeRun {
  uint32_t launch;
  NodeId node;
};

struct PacketNodes {
  struct Role {
    // An event node can share another's packet.
    boost::container::small_vector<NodeRun, 1> runs;
    // On the probe or source stream, so no part of the schedule.
    bool is_outside = false;
  };

  // By entry.
  std::vector<Role> roles;
  // The kernels that stand for kEntry and kExit.
  std::optional<EntryId> entry;
  std::optional<EntryId> exit;

  // By entry, for trace_text().
  std::vector<std::string> role_texts() const;
};

// Throws Undecided if a node's packet is not of its kind.
PacketNodes find_packet_nodes(const Trace& trace, const Graph& flat);

}  // namespace fenceline::hip
