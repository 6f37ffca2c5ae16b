// What a file holds: a graph, and perhaps a schedule of it.
#pragma once

#include <optional>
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
  // Why the file does not tell the whole order. A check that finds no fault is inconclusive for these reasons.
  std::vector<std::string> doubts;
  // For standard error: what the reader passed over, and that cannot change a verdict.
  std::vector<std::string> warnings;
  // Of a trace: the time from the first start of its GPU work to the last end.
  std::optional<double> measured_us;

  const Graph& graph() const { return schedule.graph; }
};

}  // namespace fenceline
