// Draws the graph from left to right: a column for each level, and in it a row for each segment.
//
// A segment keeps its row until the level of its last user. Its edges run along that row and bend only in the gap
// before their target, so no edge ever passes behind a node.
#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <set>

#include "report/explanation.h"
#include "report/view/scene.h"

namespace fenceline::view {
namespace {

constexpr double kNodeHeight = 30;
constexpr double kRowPitch = 50;
constexpr double kNodeGap = 16;
constexpr double kLevelGap = 52;
constexpr double kTop = 44;

// Kernels are labelled with whole C++ signatures, mangled or not. Only the function's own name fits into a box.
std::string function_name(std::string_view label) {
  const bool is_mangled = label.starts_with("_Z");
  if (!is_mangled && !label.starts_with("void ")) return std::string(label);
  const std::string signature = is_mangled ? boost::core::demangle(std::string(label).c_str()) : std::string(label);
  std::string_view name = signature;
  const size_t anonymous = name.substr(0, name.find('<')).rfind(")::");
  if (anonymous != std::string_view::npos) name.remove_prefix(anonymous + 3);
  name = name.substr(0, name.find_first_of("<("));
  return std::string(name.substr(name.find_last_of(": ") + 1));
}

class Rows {
 public:
  uint32_t count() const { return count_; }
  void release(uint32_t row) { free_.insert(row); }

  // The free row nearest to `wanted`. A new one is opened only if there is none.
  uint32_t take(uint32_t wanted) {
    if (free_.empty()) return count_++;
    auto best = free_.lower_bound(wanted);
    if (best == free_.end() || (best != free_.begin() && wanted - *std::prev(best) <= *best - wanted)) --best;
    return free_.extract(best).value();
  }

 private:
  std::set<uint32_t> free_;
  uint32_t count_ = 0;
};

class GraphPainter {
 public:
  explicit GraphPainter(const Scene& scene)
      : scene_(scene), segments_(scene.view.segments), levels_(scene.view.levels), boxes_(scene.flat.size()) {
    size_t longest = 0;
    for (NodeId node = 0; node < scene.flat.size(); ++node) {
      longest = std::max({longest, scene.names.id(node).size(), subtitle(node).size()});
    }
    node_width_ = std::clamp(12 + 6.7 * longest, 48.0, 100.0);
  }

  Picture paint() && {
    lay_out();
    paint_levels();
    for (SegmentId segment = 0; segment < segments_.size(); ++segment) paint_segment(segment);
    for (NodeId node = 0; node < scene_.flat.size(); ++node) paint_node(node);
    for (size_t index = 0; index < scene_.findings.size(); ++index) paint_finding(*scene_.findings[index], index);
    return std::move(picture_);
  }

 private:
  std::string subtitle(NodeId node) const {
    const Graph& flat = scene_.flat;
    if (!flat.enabled(node)) return "disabled";
    if (!flat.label(node).empty()) return function_name(flat.label(node));

    return flat.kind(node) == NodeKind::kKernel || flat.silent(node) ? "" : std::string(to_string(flat.kind(node)));
  }

  void lay_out() {
    std::vector<std::vector<SegmentId>> columns(levels_.count());
    for (const SegmentId segment : levels_.order) columns[levels_.level[segment]].push_back(segment);
    std::vector<std::vector<uint32_t>> released_at(columns.size() + 1);
    std::vector<uint32_t> row_of(segments_.size());
    Rows rows;
    level_starts_ = {0};
    for (uint32_t level = 0; level < columns.size(); ++level) {
      for (const uint32_t row : released_at[level]) rows.release(row);
      const auto wanted_row = [&](SegmentId segment) {
        size_t sum = 0;
        for (const SegmentId dep : segments_.deps[segment]) sum += row_of[dep];
        return sum / std::max<size_t>(segments_.deps[segment].size(), 1);
      };
      std::vector<std::pair<uint32_t, SegmentId>> wishes;
      for (const SegmentId segment : columns[level]) wishes.emplace_back(wanted_row(segment), segment);
      std::ranges::sort(wishes);
      double right = 0;
      for (const auto& [wanted, segment] : wishes) {
        row_of[segment] = rows.take(wanted);
        uint32_t last_level = level + 1;
        for (const SegmentId user : segments_.users[segment]) last_level = std::max(last_level, levels_.level[user]);
        released_at[last_level].push_back(row_of[segment]);
        double x = level_starts_.back() + kLevelGap / 2;
        for (const NodeId node : segments_.nodes[segment]) {
          boxes_[node] = {x, kTop + kRowPitch * row_of[segment], node_width_, kNodeHeight};
          right = std::max(right, boxes_[node].right());
          x += node_width_ + kNodeGap;
        }
      }
      level_starts_.push_back(right + kLevelGap / 2);
    }
    picture_.width = std::max(level_starts_.back() + kLevelGap / 2, 200.0);
    picture_.height = kTop + kRowPitch * rows.count() + 8;
  }

  void paint_levels() {
    for (size_t level = 0; level + 1 < level_starts_.size(); ++level) {
      const Box band{level_starts_[level], 0, level_starts_[level + 1] - level_starts_[level], picture_.height};
      if (level % 2 == 0) picture_.elements += rect(band, R"(class="band")");
      picture_.elements += label(band.x + 8, 12, fmt::format("level {}", level), "axis");
    }
  }

  void paint_segment(SegmentId segment) {
    Box box = boxes_[segments_.nodes[segment].front()];
    box.width = boxes_[segments_.nodes[segment].back()].right() - box.x;
    picture_.elements += fmt::format("<g><title>segment {}: {}, level {}</title>{}</g>\n", segment,
                                     counted(segments_.nodes[segment].size(), "node"), levels_.level[segment],
                                     rect(box.grown(4), R"(class="segment")"));
  }

  std::string edge_path(NodeId from, NodeId to) const {
    const Box source = boxes_[from];
    const Box target = boxes_[to];
    const double bend = std::max(source.right(), target.x - kLevelGap);
    const std::string start = fmt::format("M{:.1f} {:.1f}H", source.right(), source.middle());
    if (source.y == target.y) return fmt::format("{}{:.1f}", start, target.x);
    return fmt::format("{}{:.1f}{}h6", start, bend, curve_to(bend, source.middle(), target.x - 6, target.middle()));
  }

  // A node holds its incoming edges, so that hovering over it can light them.
  void paint_node(NodeId node) {
    const Box box = boxes_[node];
    const OpId run = scene_.names.index().run_of(node);
    std::string& out = picture_.elements;
    out += fmt::format(R"(<a class="node" id="n{}"{}>)", node, run == kNoOp ? "" : fmt::format(R"( href="#o{}")", run));
    out += scene_.node_details(node);
    for (const NodeId from : scene_.flat.predecessors(node))
      out += R"(<path class="edge" d=")" + edge_path(from, node) + R"("/>)";
    const bool is_silent = scene_.flat.silent(node);
    const std::string_view look = is_silent ? "silent" : run != kNoOp && scene_.critical[run] ? "critical" : "work";
    const std::string_view fill = is_silent || run == kNoOp ? "#fff" : scene_.colour(scene_.schedule.ops[run].stream);
    out += rect(box, fmt::format(R"(class="{}" fill="{}")", look, fill));
    const std::string second_line = subtitle(node);
    out +=
        label(box.centre(), box.middle() - (second_line.empty() ? 0 : 6), scene_.names.id(node), "id", box.width - 4);
    if (!second_line.empty()) out += label(box.centre(), box.middle() + 7, second_line, "sub", 1.2 * (box.width - 4));
    out += "</a>\n";
  }

  void paint_finding(const Finding& finding, size_t index) {
    std::string& out = picture_.elements;
    out += fmt::format(R"(<g class="finding f{}">)", index);
    const NodeId focus = finding.node < kEntry ? finding.node : finding.after < kEntry ? finding.after : finding.before;
    picture_.spots.push_back(focus < kEntry ? std::optional(boxes_[focus]) : std::nullopt);
    const bool is_pair = finding.before < kEntry && finding.after < kEntry;
    if (is_pair) {
      const Box from = boxes_[finding.before];
      const Box to = boxes_[finding.after];
      const bool is_edge = std::ranges::contains(scene_.flat.predecessors(finding.after), finding.before);
      out += fmt::format(R"(<path class="broken" d="{}"/>)",
                         is_edge ? edge_path(finding.before, finding.after)
                                 : fmt::format("M{:.1f} {:.1f}{}", from.right(), from.middle(),
                                               curve_to(from.right(), from.middle(), to.x, to.middle())));
    }
    if (finding.before < kEntry) out += flag(boxes_[finding.before], is_pair ? "before" : "before @exit");
    if (finding.after < kEntry) out += flag(boxes_[finding.after], is_pair ? "after" : "after @entry");
    if (finding.node < kEntry) out += flag(boxes_[finding.node], to_string(cause_of(finding)));
    for (const auto& [number, op] : numbered_steps(scene_.names, finding)) {
      const Op step = scene_.names.op(op);
      if (step.kind == OpKind::kRun && step.target < kEntry)
        out += badge(boxes_[step.target].x + 2, boxes_[step.target].y, number);
    }
    out += "</g>\n";
  }

  const Scene& scene_;
  const Segments& segments_;
  const Levels& levels_;
  double node_width_;
  std::vector<Box> boxes_;
  // One more than there are levels.
  std::vector<double> level_starts_;
  Picture picture_;
};

}  // namespace

Picture draw_graph(const Scene& scene) { return GraphPainter(scene).paint(); }

}  // namespace fenceline::view
