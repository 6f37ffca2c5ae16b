#include "model/timing/timeline.h"

#include <algorithm>

#include "model/timing/stopwatch.h"

namespace fenceline {

std::vector<OpId> Timeline::critical_ops() const {
  std::vector<OpId> chain;
  if (ops.empty()) return chain;
  const OpId last = std::ranges::max_element(ops, {}, &OpTime::end_us) - ops.begin();
  for (OpId op = last; op != kNoOp; op = ops[op].held_by) chain.push_back(op);
  std::ranges::reverse(chain);
  return chain;
}

Timeline timeline(const Schedule& schedule, const Timing& timing) {
  return checking::time_ops(checking::Analysis(schedule, checking::kDefaultSearchStates), timing);
}

}  // namespace fenceline
