// Any-order runs overlap others on their own stream, so a picture needs more than one row for it.
#pragma once

#include <vector>

#include "formats/drawing/op_index.h"
#include "model/timing/timeline.h"

namespace fenceline {

struct OverlapRows {
  // All ops are in row 0 if `times` has none.
  OverlapRows(const Schedule& schedule, const OpIndex& index, const Timeline& times);

  // The row within its lane.
  std::vector<uint32_t> of_op;
  // For each lane, how many rows all the lanes before it have; then the total.
  std::vector<uint32_t> before_lane = {0};
};

}  // namespace fenceline
