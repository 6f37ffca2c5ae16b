// What a file holds: a graph, and perhaps a schedule of it.
#pragma once

#include <string>
#include <vector>

#include "model/schedule.h"

namespace fenceline {

struct Document {
  // Without ops, only its graph means anything.
  Schedule schedule;
  bool has_ops = false;
  // In words, as in "CUDA graph dump".
  std::string_view format;
  // Why the ops are not the whole truth. A check of them is inconclusive for these reasons, whatever it finds.
  std::vector<std::string> doubts;
  // For standard error: what the reader passed over.
  std::vector<std::string> warnings;

  const Graph& graph() const { return schedule.graph; }
};

}  // namespace fenceline
