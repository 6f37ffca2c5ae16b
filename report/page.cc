#include "report/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/escape.h"

namespace fenceline {
namespace {

constexpr std::string_view kCommonCss = R"(
:root { --plain: #3d6fb0; --good: #1a7f37; --bad: #cf222e; --unsure: #9a6700; --rule: #d5dae0; --faint: #5b6570; }
body { margin: 20px 24px; font: 14px/1.45 system-ui, sans-serif; color: #1f2328; background: #fff; }
h1 { margin: 0 0 4px; font-size: 20px; overflow-wrap: anywhere; }
h2 { margin: 20px 0 6px; font-size: 15px; overflow-wrap: anywhere; }
p { margin: 4px 0; }
pre { margin: 6px 0; font: 12px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
table { margin: 8px 0; border-collapse: collapse; }
th, td { padding: 3px 16px 3px 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--rule); }
th { color: var(--faint); font-weight: normal; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.summary { font-size: 15px; font-weight: 600; }
.good { color: var(--good); } .bad { color: var(--bad); } .unsure { color: var(--unsure); }
)";

constexpr std::string_view kPlotCss = R"(
.plots { display: flex; flex-wrap: wrap; gap: 8px 40px; }
figure { flex: 1 1 380px; max-width: 640px; margin: 6px 0; }
figcaption { margin-bottom: 4px; color: var(--faint); }
.bars { display: grid; grid-template-columns: fit-content(40%) 1fr auto; gap: 3px 8px; align-items: center; }
.name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.track { position: relative; height: 14px; background: #f1f3f5; }
.bar { height: 100%; background: currentColor; }
.bar.plain { color: var(--plain); }
.mark { position: absolute; top: -2px; bottom: -2px; border-left: 2px solid #111; }
)";

std::string value_text(double value) {
  return value == static_cast<double>(static_cast<int64_t>(std::clamp(value, -1e15, 1e15)))
             ? fmt::format("{:.0f}", value)
             : fmt::format("{:.{}f}", value, value < 10 ? 2 : 1);
}

std::string plot_html(const BarPlot& plot) {
  double highest = 0;
  for (const Bar& bar : plot.bars) highest = std::max({highest, bar.value, bar.mark.value_or(0)});
  const auto percent = [&](double value) { return highest > 0 ? std::max(0.0, 100 * value / highest) : 0; };
  const std::string mark_name = escape_xml(plot.mark_name);
  std::string html = fmt::format("<figure><figcaption>{}{}</figcaption><div class=\"bars\">\n", escape_xml(plot.title),
                                 mark_name.empty() ? "" : "; the black line is the " + mark_name);
  for (const Bar& bar : plot.bars) {
    html += fmt::format(R"(<div class="name" title="{0}">{0}</div><div class="track" title="{0}: {1}{2}">)",
                        escape_xml(bar.label), value_text(bar.value),
                        bar.mark ? fmt::format(", {} {}", mark_name, value_text(*bar.mark)) : "");
    html += fmt::format(R"(<div class="bar {}" style="width:{:.2f}%"></div>)", class_of(bar.tone), percent(bar.value));
    if (bar.mark) html += fmt::format(R"(<div class="mark" style="left:{:.2f}%"></div>)", percent(*bar.mark));
    html += fmt::format("</div><div class=\"number\">{}</div>\n", value_text(bar.value));
  }
  return html + "</div></figure>\n";
}

}  // namespace

std::string page_html(const Page& page) {
  std::string body;
  for (const Section& section : page.sections) {
    if (!section.heading.empty()) body += "<h2>" + escape_xml(section.heading) + "</h2>\n";
    if (!section.text.empty()) body += "<p>" + escape_xml(section.text) + "</p>\n";
    body += "<div class=\"plots\">\n";
    for (const BarPlot& plot : section.plots) body += plot_html(plot);
    body += "</div>\n";
    if (!section.table.header.empty()) body += table_html(section.table);
    if (!section.listing.empty()) body += "<pre>" + escape_xml(section.listing) + "</pre>\n";
  }
  return html_page(page, kPlotCss, body);
}

std::string html_page(const Page& page, std::string_view css, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}{2}</style>
</head>
<body>
<h1>{0}</h1>
<p class="summary {3}">{4}</p>
{5}</body>
</html>
)",
                     escape_xml(page.title), kCommonCss, css, class_of(page.tone), escape_xml(page.summary), body);
}

}  // namespace fenceline
