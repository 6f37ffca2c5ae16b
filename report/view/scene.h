// What the two pictures of a page share.
//
// The page has no script. Each finding is a radio button, and the style sheet shows only the elements of class "f0",
// "f1" and so on that belong to the checked one. Node N has the anchor "nN" in the graph, and op N "oN" in the
// timeline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/timing/timeline.h"
#include "report/names.h"
#include "report/view.h"

namespace fenceline::view {

struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  double centre() const { return x + width / 2; }
  double middle() const { return y + height / 2; }
  Box grown(double margin) const { return {x - margin, y - margin, width + 2 * margin, height + 2 * margin}; }
};

struct Scene {
  explicit Scene(const View& shown);

  const View& view;
  const Schedule& schedule;
  const Graph& flat;
  Names names;
  // Has no ops if the schedule cannot finish.
  Timeline times;
  // For each op.
  std::vector<bool> critical;
  std::vector<bool> redundant;
  // Those that the page offers.
  std::vector<const Finding*> findings;

  bool is_timed() const { return !times.ops.empty(); }
  std::string_view colour(StreamId stream) const;
  // <title> elements, which a browser shows on hover.
  std::string node_details(NodeId node) const;
  std::string op_details(OpId op) const;
};

struct Picture {
  double width = 0;
  double height = 0;
  std::string elements;

  // For each finding, the place that shows it best, if there is one.
  std::vector<std::optional<Box>> spots;

  // The drawing, and over each spot an anchor "NAME0", "NAME1" and so on for the browser to scroll to.
  std::string html(std::string_view name) const;
};

Picture draw_graph(const Scene& scene);
Picture draw_timeline(const Scene& scene);
// The whole timeline squeezed into the page's width, each run a link to its place in the real one.
std::string draw_overview(const Scene& scene);

// SVG elements. `text` is plain, and cut to what fits into `width`; `attributes` are markup.
std::string rect(Box box, std::string_view attributes);
std::string label(double x, double y, std::string_view text, std::string_view css_class, double width = 1e9);
// A curve that leaves and arrives horizontally, as a path's data.
std::string curve_to(double from_x, double from_y, double x, double y);
// A red frame and caption around one end of a finding.
std::string flag(Box box, std::string_view caption);
// The last steps of a witness, each with its number, leaving out the finishes.
std::vector<std::pair<size_t, OpId>> numbered_steps(const Names& names, const Finding& finding);
std::string badge(double x, double y, size_t number);

}  // namespace fenceline::view
