// A graph on one line, for messages.
#pragma once

#include <string>

#include "model/graph.h"

namespace fenceline {

// In the notation that graph_of() reads, as in "n0 n1:host=2 n2{a b a>b} n0>n1". Labels are left out.
std::string graph_text(const Graph& graph);

}  // namespace fenceline
