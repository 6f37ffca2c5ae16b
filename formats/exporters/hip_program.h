// A standalone HIP program that shows a fault without fenceline, for a report to a runtime's maintainers.
//
// A lost edge rarely shows on an idle GPU, because the producer is usually done anyway. So the program makes the
// producer slow, and narrow (one thread) so that it leaves the GPU free. Each node marks that it has run, and the slow
// one looks at those marks just before it ends: a node that is owed after it must not have made its mark yet.
#pragma once

#include <optional>
#include <string>

#include "model/schedule.h"

namespace fenceline {

struct HipProgramOptions {
  // A kernel or host node of the flat graph, or kEntry. With any other, or none, each of those is slow in turn.
  std::optional<NodeId> slow_node;
  // With 2, the second launch is owed after all of the first.
  int launches = 1;
  // Plain text for the comment at the top.
  std::string about;
};

// As a native hipGraph, which the runtime schedules.
std::string to_hip(const Graph& graph, const HipProgramOptions& options = {});
// As streams and events.
std::string to_hip(const Schedule& schedule, const HipProgramOptions& options = {});

}  // namespace fenceline
