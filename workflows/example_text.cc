#include "workflows/example_text.h"

#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "formats/json/json.h"
#include "model/notation.h"
#include "report/names.h"
#include "report/text.h"
#include "workflows/policies/policies.h"

namespace fenceline {
namespace {

constexpr size_t kMaxLine = 1500;

}  // namespace

std::string example_text(const Case& example, const Report& report) {
  const Graph& graph = example.graph;
  std::string text =
      fmt::format("  graph     {} ({}, {}, {})\n", graph.size() == 0 ? "empty" : printable(graph_text(graph), kMaxLine),
                  counted(graph.size(), "node"), counted(graph.distinct_edge_count(), "edge"),
                  counted(example.streams, "stream") + (example.is_asked_twice ? ", asked twice" : ""));
  if (!report.subject().ops.empty())
    text += fmt::format("  schedule  {}\n", printable(ops_text(report.subject()), kMaxLine));
  if (report.findings.empty()) return text;
  const std::string explained = finding_text(report, report.findings.front());
  for (const auto line : std::views::split(trimmed(explained), '\n'))
    text += fmt::format("  {}\n", std::string_view(line));
  if (report.findings.size() > 1) {
    const std::string others = findings_text(report.subject(), std::span(report.findings).subspan(1));
    text += fmt::format("  also      {}\n", printable(others, kMaxLine));
  }
  return text;
}

bool fits_in_a_command(const Case& example) {
  constexpr uint32_t kMaxNodes = 40;
  return !example.is_asked_twice && example.graph.flat().size() <= kMaxNodes;
}

std::string check_command(const Case& example, std::string_view options) {
  const std::string json = to_json(example.graph, JsonLayout::kOneLine);
  const std::string streams = example.streams == Case().streams ? "" : fmt::format(" --streams {}", example.streams);
  return fmt::format("fenceline check - {}{} <<< {}", options, streams, shell_word(trimmed(json)));
}

Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::kOk) return Tone::kGood;
  return verdict == Verdict::kFault ? Tone::kBad : Tone::kUnsure;
}

}  // namespace fenceline
