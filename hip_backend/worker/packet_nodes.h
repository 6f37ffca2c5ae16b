// Finds which entries of the virtual GPU's log are which nodes.
#pragma once

#include <optional>
#include <vector>

#include "hip_backend/virtual_gpu/control.h"
#include "hip_backend/worker/workload.h"

namespace fenceline::hip {

struct PacketNodes {
  struct Role {
    // The nodes that it carries out, numbered as in Trace. An event node can share another's packet.
    std::vector<NodeId> nodes;
    // On the probe or source stream, so no part of the schedule.
    bool is_outside = false;
  };

  // By entry.
  std::vector<Role> roles;
  std::optional<virtual_gpu::EntryId> entry;
  std::optional<virtual_gpu::EntryId> exit;
};

// `launch_starts` holds each launch's first entry. Throws Undecided if a node's packet is not of its kind.
PacketNodes find_packet_nodes(const virtual_gpu::Log& log, const Workload& workload,
                              std::span<const virtual_gpu::EntryId> launch_starts);

}  // namespace fenceline::hip
