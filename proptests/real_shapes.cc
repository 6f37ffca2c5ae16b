#include "proptests/real_shapes.h"

#include <algorithm>

namespace fenceline {
namespace {

std::vector<Shape> collect() {
  std::vector<Shape> shapes;
  for (const DotLine& line : kModelGraphLines) {
    if (line.is == DotLine::Is::kGraph) shapes.emplace_back();
    if (line.is == DotLine::Is::kNode) shapes.back().costs_us.push_back(line.cost_us);
    if (line.is == DotLine::Is::kEdge) shapes.back().edges.push_back(line.edge);
  }
  for (Shape& shape : shapes) {
    shape.nodes = shape.costs_us.size();
    std::ranges::stable_sort(shape.edges, {}, &Edge::to);
  }
  return shapes;
}

}  // namespace

const std::vector<Shape>& real_shapes() {
  static const std::vector<Shape> shapes = collect();
  return shapes;
}

}  // namespace fenceline
