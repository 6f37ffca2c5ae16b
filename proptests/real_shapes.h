// The model graphs of examples/graphs, compiled in so that a seed gives the same cases wherever the program runs.
#pragma once

#include <span>
#include <vector>

#include "proptests/shapes.h"

namespace fenceline {

// Edges are sorted by their target.
const std::vector<Shape>& real_shapes();

struct DotLine {
  enum class Is : uint8_t { kGraph, kNode, kEdge };
  Is is;
  double cost_us;
  Edge edge;
};

// The build writes this table from the files.
extern const std::span<const DotLine> kModelGraphLines;

}  // namespace fenceline
