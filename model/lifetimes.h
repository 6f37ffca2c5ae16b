// Uses of a buffer outside its life. They are faults of the graph itself, whatever its schedule.
//
// In topological order, a buffer lives from each alloc node that names it to the next free. One that no alloc names is
// alive at the start. An alloc that names no buffer may hand out a freed one, but only to the nodes that edges put
// after it, and only if edges put it after the free:
//
//     free x -> alloc -> K reads x      right
//     free x -> K reads x;  alloc       K uses x after its free
#pragma once

#include <vector>

#include "model/finding.h"

namespace fenceline {

// Takes a flat graph. Each finding is of FindingKind::kLifetime.
std::vector<Finding> lifetime_faults(const Graph& flat);

}  // namespace fenceline
