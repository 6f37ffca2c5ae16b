// Draws a lane for each stream, with time running to the right. A schedule that cannot finish has no times, and is
// drawn in submission order.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/drawing/overlap_rows.h"
#include "report/explanation.h"
#include "report/view/scene.h"

namespace fenceline::view {
namespace {

constexpr double kLeft = 140;
constexpr double kRight = 90;
constexpr double kTop = 26;
constexpr double kLanePitch = 58;
constexpr double kRunHeight = 22;
constexpr double kRowPitch = kRunHeight + 4;
constexpr double kSlotWidth = 72;
constexpr double kMinWidth = 960;
constexpr double kMaxWidth = 60'000;

class TimelinePainter {
 public:
  explicit TimelinePainter(const Scene& scene)
      : scene_(scene),
        index_(scene.names.index()),
        ops_(scene.schedule.ops),
        rows_(scene.schedule, index_, scene.times) {
    if (!has_times()) {
      span_ = kSlotWidth * ops_.size();
      return;
    }
    // Wide enough for the name of a typical run.
    std::vector<double> lengths = {scene.times.makespan_us};
    for (OpId op = 0; op < ops_.size(); ++op) {
      const double length = scene.times.ops[op].end_us - scene.times.ops[op].start_us;
      if (ops_[op].kind == OpKind::kRun && length > 0) lengths.push_back(length);
    }
    const auto median = lengths.begin() + (lengths.size() - 1) / 2;
    std::ranges::nth_element(lengths, median);
    span_ = std::clamp(scene.times.makespan_us * 40 / *median, kMinWidth, kMaxWidth);
  }

  Picture paint() && {
    picture_ = {.width = kLeft + span_ + kRight, .height = top_of(index_.streams().size())};
    paint_lanes();
    if (has_times()) paint_axis();
    for (OpId op = 0; op < ops_.size(); ++op) {
      if (ops_[op].kind != OpKind::kRun) paint_marker(op);
    }
    for (OpId op = 0; op < ops_.size(); ++op) {
      if (ops_[op].kind == OpKind::kRun) paint_run(op);
    }
    paint_critical_path();
    for (size_t index = 0; index < scene_.findings.size(); ++index) paint_finding(*scene_.findings[index], index);
    return std::move(picture_);
  }

  std::string overview() const {
    if (span_ <= 2 * kMinWidth) return "";
    const double height = top_of(index_.streams().size()) - kTop;
    std::string elements;
    for (OpId op = 0; op < ops_.size(); ++op) {
      if (ops_[op].kind != OpKind::kRun) continue;
      Box box = box_of(op);
      box = {box.x, box.middle() - kLanePitch * 0.4, box.width, kLanePitch * 0.8};
      const std::string_view fill = scene_.critical[op] ? "#24292f" : scene_.colour(ops_[op].stream);
      elements +=
          fmt::format(R"(<a href="#o{}" tabindex="-1">{}</a>)", op, rect(box, fmt::format(R"(fill="{}")", fill)));
    }
    for (size_t index = 0; index < scene_.findings.size(); ++index) {
      if (const OpId op = focus_of(*scene_.findings[index]); op != kNoOp) {
        elements +=
            fmt::format(R"(<path class="finding f{} spot" d="M{:.0f} {}v{}"/>)", index, box_of(op).x, kTop, height);
      }
    }
    return fmt::format(
        R"(<svg class="overview" viewBox="{} {} {:.0f} {}" preserveAspectRatio="none" height="{}" aria-label="overview">{}</svg>)",
        kLeft, kTop, span_, height, std::min<size_t>(12 * index_.streams().size(), 160), elements);
  }

 private:
  bool has_times() const { return scene_.is_timed() && scene_.times.makespan_us > 0; }
  double x_of(double time_us) const { return kLeft + span_ * time_us / scene_.times.makespan_us; }
  double top_of(uint32_t lane) const { return kTop + kLanePitch * lane + kRowPitch * (rows_.before_lane[lane] - lane); }

  OpId run_of(NodeId node) const {
    if (node == kNoNode || (node >= kEntry && !scene_.schedule.launch_stream)) return kNoOp;
    return node >= kEntry ? node : index_.run_of(node);
  }

  OpId focus_of(const Finding& finding) const {
    if (!finding.blocked.empty()) return finding.blocked[0].op;
    return run_of(finding.node != kNoNode ? finding.node : finding.after);
  }

  Box box_of(OpId op) const {
    const double y = top_of(index_.lane(scene_.names.op(op).stream)) + (kLanePitch - kRunHeight) / 2 +
                     (op < kEntry ? kRowPitch * rows_.of_op[op] : 0);
    if (op >= kEntry) return {op == kEntry ? kLeft - 58 : kLeft + span_ + 10, y, 48, kRunHeight};
    if (!has_times()) return {kLeft + kSlotWidth * op, y, kSlotWidth - 10, kRunHeight};
    const double left = x_of(scene_.times.ops[op].start_us);
    return {left, y, std::max(x_of(scene_.times.ops[op].end_us) - left, 1.0), kRunHeight};
  }

  void paint_lanes() {
    for (const StreamId stream : index_.streams()) {
      const double top = top_of(index_.lane(stream));
      const Box lane{0, top, picture_.width, top_of(index_.lane(stream) + 1) - top};
      if (index_.lane(stream) % 2 == 0) picture_.elements += rect(lane, R"(class="band")");
      picture_.elements += label(8, lane.middle(), stream_text(scene_.names.schedule(), stream), "axis");
    }
    if (!scene_.schedule.launch_stream) return;
    for (const OpId end : {kEntry, kExit}) {
      const Box box = box_of(end);
      picture_.elements +=
          rect(box, R"(class="silent" fill="#fff")") + label(box.centre(), box.middle(), scene_.names.id(end), "id");
    }
  }

  void paint_axis() {
    const double rough = std::max(scene_.times.makespan_us * 120 / span_, 1e-6);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    for (int tick = 0; tick * step <= scene_.times.makespan_us; ++tick) {
      const double x = x_of(tick * step);
      picture_.elements += fmt::format(R"(<path class="tick" d="M{:.1f} 4V{}"/>)", x, picture_.height);
      picture_.elements += label(x + 4, 12, fmt::format("{:.10g} \u00b5s", tick * step), "axis");
    }
  }

  void paint_run(OpId op) {
    const Box box = box_of(op);
    const NodeId node = ops_[op].target;
    picture_.elements +=
        fmt::format(R"(<a class="node" id="o{}" href="#n{}">{}{}{}</a>)"
                    "\n",
                    op, node, scene_.op_details(op),
                    rect(box, fmt::format(R"(class="work" fill="{}")", scene_.colour(ops_[op].stream))),
                    label(box.centre(), box.middle(), scene_.names.id(node), "id", box.width - 2));
  }

  // A marker takes effect at the end of its time. Those that give order sit under the lane, and the others above it.
  void paint_marker(OpId op) {
    const Box box = box_of(op);
    const OpKind kind = ops_[op].kind;
    const bool waits = kind == OpKind::kWait || kind == OpKind::kAwait;
    const double x = box.right();
    std::string& out = picture_.elements;
    out += fmt::format(R"(<g class="marker{}" id="o{}">{})", scene_.redundant[op] ? " redundant" : "", op,
                       scene_.op_details(op));
    if (const OpId producer = index_.producer(op); producer != kNoOp) {
      const Box from = box_of(producer);
      // A line that crosses the whole window says little until it is hovered over.
      out += fmt::format(R"(<path class="link{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)",
                         x - from.right() > kMinWidth ? " far" : "", from.right(), from.bottom() + 7, x, box.y - 7);
    }
    if (waits) {
      out += fmt::format(R"(<path class="glyph" d="M{:.1f} {:.1f}l5 -8h-10z"/>)", x, box.y);
    } else if (kind == OpKind::kRecord || kind == OpKind::kSet) {
      out += fmt::format(R"(<circle class="glyph" cx="{:.1f}" cy="{:.1f}" r="3.5"/>)", x, box.bottom() + 7);
    } else {
      out += rect({x - 1.5, box.y - 4, 3, kRunHeight + 8}, R"(class="glyph")");
    }
    if (scene_.redundant[op]) out += label(x + 7, box.y - 7, "redundant", "note");
    if (!has_times()) out += label(box.centre(), box.middle(), scene_.names.action_text(op), "sub", 1.2 * box.width);
    out += "</g>\n";
  }

  void paint_critical_path() {
    if (!has_times()) return;
    std::string path;
    double x = kLeft;
    for (const OpId op : scene_.times.critical_ops()) {
      const Box box = box_of(op);
      // A wait joins the path only when what it waited for has arrived.
      const double left = ops_[op].kind == OpKind::kRun ? std::min(x, box.x) : box.right();
      x = box.right();
      path += fmt::format("{}{:.1f} {:.1f}H{:.1f}", path.empty() ? 'M' : 'L', left, box.bottom() + 1.5, x);
    }
    picture_.elements += R"(<path class="path" d=")" + path + R"("/>)";
  }

  // From the end of one box to the start of the other, which may lie to its left.
  static std::string arrow(Box from, Box to) {
    const double from_x = from.right() - std::min(from.width / 2, 6.0);
    const double to_x = to.x + std::min(to.width / 2, 6.0);
    const double leaving = from.y < to.y ? 1 : -1;
    const double arriving = from.y > to.y ? 1 : -1;
    const double from_y = from.middle() + leaving * (from.height / 2 + 2);
    const double to_y = to.middle() + arriving * (to.height / 2 + 2);
    return fmt::format(R"(<path class="broken" d="M{0:.1f} {1}C{0:.1f} {2} {3:.1f} {4} {3:.1f} {5}"/>)", from_x, from_y,
                       from_y + 26 * leaving, to_x, to_y + 26 * arriving, to_y);
  }

  void paint_finding(const Finding& finding, size_t index) {
    std::string& out = picture_.elements;
    out += fmt::format(R"(<g class="finding f{}">)", index);
    const auto join = [&](OpId first, OpId second) { out += arrow(box_of(first), box_of(second)); };
    const OpId focus = focus_of(finding);
    picture_.spots.push_back(focus == kNoOp ? std::nullopt : std::optional(box_of(focus)));
    const OpId before = run_of(finding.before);
    const OpId after = run_of(finding.after);
    if (before != kNoOp && after != kNoOp) join(before, after);
    if (before != kNoOp) out += flag(box_of(before), "before");
    if (after != kNoOp) out += flag(box_of(after), "after");
    if (const OpId run = run_of(finding.node); run != kNoOp) out += flag(box_of(run), to_string(cause_of(finding)));
    for (const auto [op, behind] : finding.blocked) {
      out += flag(box_of(op), "blocked");
      if (behind != kNoOp && behind != op) join(op, behind);
    }
    for (const auto& [number, op] : numbered_steps(scene_.names, finding)) {
      const Box box = box_of(op);
      if (scene_.names.op(op).kind == OpKind::kRun || !has_times()) out += badge(box.centre(), box.y - 5, number);
    }
    out += "</g>\n";
  }

  const Scene& scene_;
  const OpIndex& index_;
  std::span<const Op> ops_;
  OverlapRows rows_;
  // The width that the ops take.
  double span_;
  Picture picture_;
};

}  // namespace

Picture draw_timeline(const Scene& scene) { return TimelinePainter(scene).paint(); }
std::string draw_overview(const Scene& scene) { return TimelinePainter(scene).overview(); }

}  // namespace fenceline::view
