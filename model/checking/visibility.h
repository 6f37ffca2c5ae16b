// What it takes for one node to see another's write, by the rules of HSA's fences (hsa_packet_header_t in hsa.h).
//
// A GPU caches its writes and its reads. A release acts on all finished writes of its own device, and an acquire on all
// later reads of its own device. Within one device, device scope will do; anything else needs system scope. Host nodes
// and copy engines have no such caches, so only the GPU's end of an exchange with them owes a fence.
#pragma once

#include "model/checking/program.h"

namespace fenceline::checking {

// Whether order alone does not make declared writes visible.
bool tracks_visibility(const Schedule& schedule);

// The GPU through whose caches a judged node reads and writes, or else kHostThread. Takes kExit too.
DeviceId cache_of(const Program& program, NodeId node);

// What must lie between the two, beside what the nodes release and acquire themselves. Empty if order is enough.
Route route_between(const Program& program, NodeId writer, NodeId reader);

}  // namespace fenceline::checking
