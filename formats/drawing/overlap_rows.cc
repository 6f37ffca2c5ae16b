#include "formats/drawing/overlap_rows.h"

#include <algorithm>

namespace fenceline {

OverlapRows::OverlapRows(const Schedule& schedule, const OpIndex& index, const Timeline& times)
    : of_op(schedule.ops.size()) {
  // An any-order run starts with the run before it, and an ordinary op finds the stream drained.
  std::vector<uint32_t> busy(index.streams().size());
  std::vector<uint32_t> most(index.streams().size(), 1);
  for (OpId id = 0; id < times.ops.size(); ++id) {
    const Op& op = schedule.ops[id];
    const uint32_t lane = index.lane(op.stream);
    if (!op.any_order) busy[lane] = 0;
    if (op.kind == OpKind::kRun) of_op[id] = busy[lane]++;
    most[lane] = std::max(most[lane], busy[lane]);
  }
  for (const uint32_t rows : most) before_lane.push_back(before_lane.back() + rows);
}

}  // namespace fenceline
