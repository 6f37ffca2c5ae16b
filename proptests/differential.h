// Holds two policies against each other: a model against its binary, or a rewrite against the original. They agree on a
// graph if they put the same nodes together on streams, under any names, and order the same pairs. A fault that both
// have is agreement.
#pragma once

#include <string>

#include "model/policy.h"

namespace fenceline {

struct Contestant {
  std::string name;
  Policy& policy;
  // A real runtime runs host nodes, any-order kernels and copies that need a DMA engine off their stream.
  bool is_real_runtime = false;
};

// The report holds the first one's schedule, and mismatch findings only.
Report judge_against(const Contestant& first, const Contestant& second, const Graph& graph,
                     const PolicyOptions& options);

}  // namespace fenceline
