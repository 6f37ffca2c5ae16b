#include "report/view/scene.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/drawing/palette.h"
#include "report/escape.h"
#include "report/explanation.h"

namespace fenceline::view {
namespace {

constexpr size_t kMaxFindings = 12;
constexpr size_t kMaxListed = 8;

std::string title(std::string_view text) { return "<title>" + escape_xml(text) + "</title>"; }

std::string listed(std::string_view heading, const std::vector<std::string_view>& names) {
  std::string text;
  for (size_t index = 0; index < std::min(names.size(), kMaxListed); ++index) {
    text += (index == 0 ? fmt::format("\n{} ", heading) : ", ") + short_name(names[index]);
  }
  return names.size() > kMaxListed ? fmt::format("{} and {} more", text, names.size() - kMaxListed) : text;
}

std::string op_facts(const Scene& scene, OpId op) {
  std::string text = scene.names.op_text(op);
  if (scene.schedule.ops[op].any_order) text += ", in any order";
  if (scene.is_timed())
    text += fmt::format("\n{:.2f} to {:.2f} us", scene.times.ops[op].start_us, scene.times.ops[op].end_us);
  if (scene.critical[op]) text += ", on the critical path";
  if (const OpId producer = scene.names.index().producer(op); producer != kNoOp) {
    text += "\nwaits for " + scene.names.op_text(producer);
  } else if (scene.schedule.ops[op].kind == OpKind::kWait) {
    text += "\nnothing has recorded this event, so it waits for nothing";
  }
  return scene.redundant[op] ? text + "\nredundant: the schedule is correct without it" : text;
}

}  // namespace

Scene::Scene(const View& shown)
    : view(shown),
      schedule(shown.report.subject()),
      flat(schedule.graph.flat()),
      names(shown.report),
      times(timeline(schedule, shown.timing)),
      critical(schedule.ops.size()),
      redundant(schedule.ops.size()),
      findings(telling_findings(shown.report, kMaxFindings)) {
  if (is_timed()) {
    for (const OpId op : times.critical_ops()) critical[op] = true;
  }
  for (const OpId op : shown.report.redundant_waits) redundant[op] = true;
}

std::string_view Scene::colour(StreamId stream) const { return stream_colour(names.index().lane(stream)); }

std::string Scene::node_details(NodeId node) const {
  std::string text = names.node_text(node);
  if (!flat.label(node).empty()) text += "\n" + printable(flat.label(node), /*max_characters=*/300);
  const SegmentId segment = view.segments.segment_of[node];
  text += fmt::format("\n{}{}, {:g} us, device {}\nsegment {}, level {}", flat.enabled(node) ? "" : "disabled ",
                      to_string(flat.kind(node)), flat.silent(node) ? 0 : flat.cost_us(node), flat.device(node),
                      segment, view.levels.level[segment]);
  std::vector<std::string_view> after;
  std::vector<std::string_view> reads;
  std::vector<std::string_view> writes;
  for (const NodeId predecessor : flat.predecessors(node)) after.push_back(names.id(predecessor));
  for (const Access& access : flat.accesses(node)) {
    if (access.reads) reads.push_back(flat.buffer_name(access.buffer));
    if (access.writes) writes.push_back(flat.buffer_name(access.buffer));
  }
  text += listed("after", after) + listed("reads", reads) + listed("writes", writes);
  if (const OpId run = names.index().run_of(node); run != kNoOp) text += "\n" + op_facts(*this, run);
  return title(text);
}

std::string Scene::op_details(OpId op) const {
  const Op& shown = schedule.ops[op];
  const bool is_first_run = shown.kind == OpKind::kRun && names.index().run_of(shown.target) == op;
  return is_first_run ? node_details(shown.target) : title(op_facts(*this, op));
}

std::string Picture::html(std::string_view name) const {
  std::string html = fmt::format(
      R"(<div class="canvas" style="--width:{0:.0f}px"><svg viewBox="0 0 {0:.0f} {1:.0f}" aria-label="{2}">{3}</svg>)",
      width, height, name, elements);
  for (size_t index = 0; index < spots.size(); ++index) {
    if (!spots[index]) continue;
    html += fmt::format(R"(<div class="anchor" id="{}{}" style="left:{:.3f}%;top:{:.3f}%"></div>)", name, index,
                        100 * spots[index]->x / width, 100 * spots[index]->middle() / height);
  }
  return html + "</div>";
}

std::string rect(Box box, std::string_view attributes) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", box.x, box.y, box.width,
                     box.height, attributes);
}

std::string label(double x, double y, std::string_view text, std::string_view css_class, double width) {
  constexpr double kCharacterWidth = 6.7;
  const auto room = static_cast<size_t>(std::max(width, 0.0) / kCharacterWidth);
  std::string shown = printable(text, /*max_characters=*/200);
  if (character_count(shown) > room) {
    if (room < 4) return "";
    // Ids that a tool has made differ at their end.
    const size_t head = (room - 1) / 2;
    size_t from = 0;
    size_t to = 0;
    for (size_t count = 0, cut_to = character_count(shown) - (room - 1 - head); count < cut_to; ++count) {
      to += utf8_length(std::string_view(shown).substr(to));
      if (count < head) from = to;
    }
    shown.replace(from, to - from, "\u2026");
  }
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, css_class, escape_xml(shown));
}

std::string curve_to(double from_x, double from_y, double x, double y) {
  const double pull = std::clamp(std::abs(x - from_x) / 2, 10.0, 60.0);
  return fmt::format("C{:.1f} {:.1f} {:.1f} {:.1f} {:.1f} {:.1f}", from_x + pull, from_y, x - pull, y, x, y);
}

std::string flag(Box box, std::string_view caption) {
  return rect(box.grown(2), R"(class="flag")") + label(box.centre(), box.bottom() + 11, caption, "caption");
}

std::vector<std::pair<size_t, OpId>> numbered_steps(const Names& names, const Finding& finding) {
  constexpr size_t kMaxNumbered = 400;
  std::vector<std::pair<size_t, OpId>> steps;
  size_t number = 0;
  for (const auto [op, verb] : moves_of(names, finding.witness)) {
    ++number;
    if (verb != "finish") steps.emplace_back(number, op);
  }
  steps.erase(steps.begin(), steps.end() - std::min(steps.size(), kMaxNumbered));
  return steps;
}

std::string badge(double x, double y, size_t number) {
  const std::string text = std::to_string(number);
  const double width = 8 + 6.0 * text.size();
  return rect({x - width / 2, y - 7, width, 14}, R"(class="badge")") + label(x, y, text, "step");
}

}  // namespace fenceline::view
