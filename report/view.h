// A graph, its schedule and what a check found in it, as one HTML page. docs/view.md says how to read it.
#pragma once

#include <string>

#include "model/finding.h"
#include "model/segments.h"
#include "model/timing/timing.h"

namespace fenceline {

struct View {
  std::string title;
  // For a graph alone, only `report.subject().graph` is looked at.
  const Report& report;
  bool has_ops = true;
  Timing timing;
  // Of report.subject().graph.flat(), and of those segments.
  Segments segments;
  Levels levels;
};

// A browser cannot lay out much more than this.
inline constexpr size_t kMaxViewNodes = 20'000;
inline constexpr size_t kMaxViewEdgesAndOps = 200'000;

// Throws InputError past those limits.
std::string view_html(const View& view);

}  // namespace fenceline
