// A Graph allows more than a hipGraph does. The real runtime and our models of it must be given the same nodes, so both
// ask here what each becomes.
//
// HIP can disable only a kernel, copy or fill of the outermost graph. It allows alloc and free nodes only there too,
// the alloc made before its free. A node that breaks these rules is built as the empty node that it stands for.
#pragma once

#include <map>
#include <vector>

#include "model/graph.h"

namespace fenceline {

struct HipNodes {
  explicit HipNodes(const Graph& graph);

  // For each node of the flat graph. A child node is kChild here.
  std::vector<NodeKind> kinds;
  // By free node, the alloc whose block it returns.
  std::map<NodeId, NodeId> freed_allocs;
};

}  // namespace fenceline
