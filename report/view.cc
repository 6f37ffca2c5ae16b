#include "report/view.h"

#include <fmt/format.h>

#include "base/text.h"
#include "report/escape.h"
#include "report/explanation.h"
#include "report/page.h"
#include "report/text.h"
#include "report/view/scene.h"

namespace fenceline {
namespace {

using view::Picture;
using view::Scene;

constexpr std::string_view kCss = R"(
section > header { display: flex; flex-wrap: wrap; gap: 4px 16px; align-items: baseline; margin: 16px 0 6px; }
section h2 { margin: 0; }
.key, .zoom, .stats { color: var(--faint); font-size: 12px; white-space: pre-line; }
.zoom { margin-left: auto; }
.swatch { display: inline-block; width: 14px; height: 10px; margin-right: 4px; border: 1px solid #57606a; }
.panel { max-height: 56vh; overflow: auto; border: 1px solid var(--rule); border-radius: 6px; }
.canvas { position: relative; width: calc(var(--width) * var(--zoom, 1)); }
.canvas svg { display: block; width: 100%; }
.anchor { position: absolute; width: 50vw; height: 24vh; margin: -24vh 0 0 -50vw; pointer-events: none; }
#Graph0, #Timeline0 { scroll-initial-target: nearest; }
section:has([value=half]:checked) { --zoom: 0.5; }
section:has([value=fifth]:checked) { --zoom: 0.2; }
section:has([value=fit]:checked) .canvas { width: 100%; max-width: calc(var(--width) * 1.25); }
.overview { display: block; width: 100%; margin-bottom: 6px; background: #f6f8fa; }
.choice { display: block; overflow-wrap: anywhere; cursor: pointer; } .choice a { margin-left: 8px; }
pre { padding: 8px 12px; background: #fff5f5; border-left: 3px solid var(--bad); }
.finding { display: none; }
g.finding, .path, .spot, text { pointer-events: none; }
text { font: 11px ui-monospace, monospace; text-anchor: middle; dominant-baseline: central; fill: #1f2328; }
.axis { text-anchor: start; fill: var(--faint); }
.sub { font-size: 9px; fill: #424a53; }
.band { fill: #f6f8fa; } .tick { stroke: #e4e8ec; }
.segment { rx: 7px; fill: #e4e8ec; stroke: #c5ccd3; }
.work, .silent, .critical { rx: 3px; stroke: #57606a; }
.silent { stroke-dasharray: 3 2; }
.critical { stroke: #111; stroke-width: 2.2; }
.edge { fill: none; stroke: #8c959f; marker-end: url(#arrow); pointer-events: none; }
.path { fill: none; stroke: #111; stroke-width: 2.2; stroke-linejoin: round; }
.marker { color: #1f62b8; } .redundant { color: #d4690a; }
.glyph { fill: currentColor; }
.link { stroke: currentColor; opacity: 0.7; }
.link.far { opacity: 0.15; }
.redundant .link { stroke-dasharray: 4 3; stroke-width: 1.6; opacity: 1; }
.note { font-size: 9px; text-anchor: start; fill: currentColor; }
.node:hover .edge, .node:target .edge { stroke: #0969da; stroke-width: 2; }
.node:hover rect, .node:target rect { stroke: #0969da; stroke-width: 3; }
.marker:hover .link { stroke-width: 3; opacity: 1; }
.node, .marker { scroll-margin: 120px 400px; }
.flag { rx: 5px; fill: none; stroke: var(--bad); stroke-width: 2.5; }
.broken { fill: none; stroke: var(--bad); stroke-width: 2.5; stroke-dasharray: 6 3; marker-end: url(#arrow); }
.spot { stroke: var(--bad); stroke-width: 3; vector-effect: non-scaling-stroke; }
.caption { font-weight: bold; fill: var(--bad); stroke: #fff; stroke-width: 3; paint-order: stroke; }
.badge { rx: 7px; fill: #8250df; } .step { font-size: 10px; fill: #fff; }
)";

constexpr std::string_view kArrowHead =
    R"(<svg width="0" height="0" style="position:absolute" aria-hidden="true"><marker id="arrow" refX="7" refY="4" )"
    R"(markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto">)"
    R"(<path d="M0 0L8 4L0 8z" fill="context-stroke"/></marker></svg>)";

void require_at_most(size_t count, size_t limit, std::string_view what) {
  if (count > limit) {
    throw InputError(fmt::format("too large for a page: {} {}, and the limit is {}; try `convert --to perfetto`", count,
                                 what, limit));
  }
}

std::string findings_css(const Scene& scene) {
  std::string css;
  for (size_t index = 0; index < scene.findings.size(); ++index) {
    css += fmt::format("body:has(#f{0}:checked) .f{0} {{ display: revert; }}\n", index);
  }
  return css;
}

std::string choices_html(const Scene& scene, const Picture& graph, const Picture& timeline) {
  const Report& report = scene.view.report;
  std::string html;
  for (size_t index = 0; index < scene.findings.size(); ++index) {
    html += fmt::format(
        R"(<label class="choice"><input type="radio" name="finding" id="f{0}"{1}> {2}<span class="finding f{0} key">)",
        index, index == 0 ? " checked" : "", escape_xml(finding_line(report, *scene.findings[index])));
    if (graph.spots[index]) html += fmt::format(R"( <a href="#Graph{}">graph</a>)", index);
    if (timeline.spots[index]) html += fmt::format(R"( <a href="#Timeline{}">timeline</a>)", index);
    html += R"( <a href="#explanation">explanation</a></span></label>)";
  }
  if (report.findings.size() == scene.findings.size()) return html;
  return html + fmt::format("<p class=\"key\">and {} more, which check --json lists</p>",
                            report.findings.size() - scene.findings.size());
}

std::string explanations_html(const Scene& scene) {
  if (scene.findings.empty()) return "";
  std::string html = "<section id=\"explanation\"><header><h2>Explanation</h2></header>\n";
  for (size_t index = 0; index < scene.findings.size(); ++index) {
    html += fmt::format("<pre class=\"finding f{}\">{}</pre>\n", index,
                        escape_xml(finding_text(scene.view.report, *scene.findings[index])));
  }
  return html + "</section>\n";
}

std::string key(std::string_view style, std::string_view meaning) {
  return fmt::format(R"(<span class="key"><span class="swatch" style="{}"></span>{}</span>)", style, meaning);
}

std::string graph_keys(const Scene& scene) {
  constexpr size_t kMaxStreams = 8;
  const std::vector<StreamId>& streams = scene.names.index().streams();
  std::string keys = key("background:#e4e8ec;border-color:#c5ccd3", "segment");
  for (const StreamId stream : std::span(streams).first(std::min(streams.size(), kMaxStreams))) {
    keys += key(fmt::format("background:{}", scene.colour(stream)), stream_text(scene.names.schedule(), stream));
  }
  if (scene.is_timed()) keys += key("border:2px solid #111", "critical path");
  if (scene.flat.has_silent_nodes()) keys += key("border-style:dashed", "does no work");
  if (!scene.findings.empty()) keys += key("background:#8250df;border:0;border-radius:5px", "step of the witness");
  return keys;
}

std::string timeline_keys(const Scene& scene) {
  std::string keys = R"(<span class="key"><span class="marker">&#9679;</span> record or set</span>)"
                     R"(<span class="key"><span class="marker">&#9660;</span> wait or await</span>)"
                     R"(<span class="key"><span class="marker redundant">&#9660;</span> redundant wait</span>)"
                     R"(<span class="key"><span class="marker">&#9612;</span> fence, acquire, sync or reset</span>)";
  if (!scene.is_timed()) return keys + R"(<span class="key">in submission order, since it cannot finish</span>)";
  return keys + key("height:3px;border:0;background:#111", "critical path");
}

std::string panel(std::string_view heading, std::string_view keys, const Picture& picture,
                  std::string_view above = "") {
  // Shrunk any further, its names could not be read.
  const bool fits = picture.width <= 1700;
  std::string zoom;
  for (const auto& [value, text] : {std::pair<std::string_view, std::string_view>{"fit", "fit"},
                                    {"fifth", "20%"},
                                    {"half", "50%"},
                                    {"full", "100%"}}) {
    zoom += fmt::format(R"(<label><input type="radio" name="{}" value="{}"{}>{}</label> )", heading, value,
                        value == (fits ? "fit" : "full") ? " checked" : "", text);
  }
  return fmt::format(
      "<section><header><h2>{}</h2>{}<span class=\"zoom\">{}</span></header>\n{}<div "
      "class=\"panel\">{}</div></section>\n",
      heading, keys, zoom, above, picture.html(heading));
}

}  // namespace

std::string view_html(const View& view) {
  const Report& report = view.report;
  const Graph& graph = report.subject().graph;
  require_at_most(graph.flat().size(), kMaxViewNodes, "nodes");
  require_at_most(graph.flat().distinct_edge_count() + report.subject().ops.size(), kMaxViewEdgesAndOps,
                  "edges and ops");
  const Scene scene(view);

  const bool is_judged = view.has_ops || report.verdict != Verdict::kOk;
  constexpr std::array kTones = {Tone::kGood, Tone::kBad, Tone::kUnsure};
  Page page{.title = view.title,
            .summary = counted(graph.size(), "node") + ", " + counted(graph.distinct_edge_count(), "edge")};
  if (is_judged) page = {view.title, verdict_line(report), kTones[static_cast<size_t>(report.verdict)]};

  std::string stats =
      fmt::format("{} on {}", counted(view.segments.size(), "segment"), counted(view.levels.count(), "level"));
  if (view.has_ops) stats = stats + ", " + stats_text(report.stats);
  std::string body = fmt::format("{}<p class=\"stats\">{}</p>\n", kArrowHead, stats);
  for (const std::string& note : report.remarks())
    body += "<p class=\"unsure\">" + escape_xml(printable(note)) + "</p>\n";
  const Picture nodes = view::draw_graph(scene);
  const Picture ops = view::draw_timeline(scene);
  body += choices_html(scene, nodes, ops) + panel("Graph", graph_keys(scene), nodes);
  if (view.has_ops) body += panel("Timeline", timeline_keys(scene), ops, view::draw_overview(scene));
  body += explanations_html(scene);
  return html_page(page, std::string(kCss) + findings_css(scene), body);
}

}  // namespace fenceline
