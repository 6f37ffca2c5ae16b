#include "sched/levels.h"

#include <algorithm>

namespace fenceline {
namespace {

template <class Dag>
Levels levels_of(const Dag& dag) {
  const uint32_t size = dag.size();
  Levels levels;
  // One spare place lets every candidate be written, and only the ready ones be counted, with no branch.
  levels.order.resize(size + 1);
  levels.level.resize(size);
  levels.position.resize(size);
  // A position is not known until the last predecessor is met, so until then its storage counts the unmet ones.
  std::vector<uint32_t>& unmet = levels.position;
  uint32_t queued = 0;
  for (uint32_t item = 0; item < size; ++item) {
    unmet[item] = dag.predecessors(item).size();
    levels.order[queued] = item;
    queued += unmet[item] == 0;
  }
  for (uint32_t level = 0, begin = 0; begin < queued; ++level) {
    const uint32_t end = queued;
    for (uint32_t at = begin; at < end; ++at) {
      const uint32_t item = levels.order[at];
      levels.level[item] = level;
      levels.position[item] = at - begin;
      for (const uint32_t successor : dag.successors(item)) {
        levels.order[queued] = successor;
        queued += --unmet[successor] == 0;
      }
    }
    levels.width = std::max(levels.width, end - begin);
    begin = end;
  }
  levels.order.pop_back();
  return levels;
}

}  // namespace

Levels find_levels(const Graph& graph) { return levels_of(graph); }
Levels find_levels(const Segments& segments) { return levels_of(segments); }

}  // namespace fenceline
