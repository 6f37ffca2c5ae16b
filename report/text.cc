#include "report/text.h"

#include <fmt/format.h>

#include "base/text.h"
#include "report/explanation.h"

namespace fenceline {
namespace {

std::string line_of(const Names& names, const Finding& finding) {
  return fmt::format("{}: {}", to_string(finding.kind), headline(names, finding));
}

std::string text_of(const Names& names, const Finding& finding) {
  std::string text = line_of(names, finding) + "\n";
  for (const auto& [title, lines] : explain(names, finding).parts) {
    for (const std::string& line : lines) text += fmt::format("  {:<8} {}\n", &line == lines.data() ? title : "", line);
  }
  return text;
}

std::string waits_text(const Names& names, std::string_view heading, std::span<const OpId> waits) {
  if (waits.empty()) return "";
  constexpr size_t kMaxListed = 8;
  std::string text = fmt::format("\n{}:\n", heading);
  for (const OpId wait : waits.first(std::min(waits.size(), kMaxListed))) text += "  " + names.op_text(wait) + "\n";
  if (waits.size() > kMaxListed)
    text += fmt::format("  ... and {} more (--json lists all)\n", waits.size() - kMaxListed);
  return text;
}

std::string findings_of(const Names& names, const Report& report, size_t explained) {
  constexpr size_t kMaxListed = 12;
  const std::vector<const Finding*> chosen = telling_findings(report, explained + kMaxListed);
  std::string text;
  for (size_t index = 0; index < chosen.size(); ++index) {
    if (index > 0 && index <= explained) text += "\n";
    text += index < explained ? text_of(names, *chosen[index]) : line_of(names, *chosen[index]) + "\n";
  }
  if (chosen.size() == report.findings.size()) return text;
  return text + fmt::format("... and {} more (--json lists all)\n", report.findings.size() - chosen.size());
}

}  // namespace

std::string stats_text(const Stats& stats) {
  std::string text = fmt::format("{}, {}, {}, {}", counted(stats.nodes, "node"), counted(stats.edges, "edge"),
                                 counted(stats.streams, "stream"), counted(stats.waits, "wait"));
  if (stats.waits > 0) text += fmt::format(" ({} redundant)", stats.redundant_waits);
  if (stats.awaits > 0) text += ", " + counted(stats.awaits, "await");
  if (stats.records > 0) text += ", " + counted(stats.records, "record");
  if (stats.syncs > 0) text += ", " + counted(stats.syncs, "host sync");
  if (stats.packets > 0) text += ", " + counted(stats.packets, "packet");
  if (stats.makespan_us > 0) {
    text += fmt::format("\nmakespan {:.1f} us, lower bound {:.1f} us, critical path {:.1f} us, stream use {:.0f}%",
                        stats.makespan_us, stats.lower_bound_us, stats.critical_path_us, 100 * stats.stream_use);
  }
  if (stats.measured_us) {
    text += fmt::format("\nmeasured {:.1f} us in the trace; the makespan is predicted, with no gaps from the host",
                        *stats.measured_us);
  }
  return text + "\n";
}

std::string report_text(const Report& report) {
  const Names names(report);
  std::string text = verdict_line(report) + "\n";
  if (!report.findings.empty()) text += "\n" + findings_of(names, report, /*explained=*/3) + "\n";
  for (const std::string& note : report.remarks()) text += "note: " + printable(note) + "\n";
  text += stats_text(report.stats);
  text += waits_text(names, "waits for an event that is not recorded yet, which wait for nothing", report.early_waits);
  return text + waits_text(names, "redundant waits, which can all be removed together", report.redundant_waits);
}

std::string findings_explained(const Report& report, size_t explained) {
  return findings_of(Names(report), report, explained);
}

std::string finding_text(const Report& report, const Finding& finding) { return text_of(Names(report), finding); }
std::string finding_line(const Report& report, const Finding& finding) { return line_of(Names(report), finding); }

}  // namespace fenceline
