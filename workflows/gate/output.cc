#include "workflows/gate/output.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "formats/json/json.h"
#include "report/escape.h"
#include "report/json.h"
#include "report/names.h"
#include "report/page.h"
#include "workflows/example_text.h"
#include "workflows/gate/summary.h"
#include "workflows/shard_files.h"

namespace fenceline {
namespace {

// The graphs whose cost grew most, whether or not past the tolerance.
BarPlot largest_changes(const GateResult& result, Metric metric) {
  constexpr size_t kBars = 12;
  std::vector<const GatedGraph*> graphs;
  for (const GatedGraph& graph : result.graphs) {
    if (graph.is_comparable()) graphs.push_back(&graph);
  }
  std::ranges::stable_sort(graphs, std::greater(), [&](const GatedGraph* graph) {
    return std::pair(graph->now->costs[metric] - graph->before->costs[metric], graph->now->costs[metric]);
  });
  BarPlot plot{.title = metric == Metric::kMakespan ? "makespan (us)" : std::string(to_string(metric)),
               .mark_name = "baseline"};
  for (const GatedGraph* graph : graphs | std::views::take(kBars)) {
    const bool regressed = result.rules.is_worse(metric, *graph);
    plot.bars.push_back(
        {graph->name, graph->now->costs[metric], graph->before->costs[metric], regressed ? Tone::kBad : Tone::kPlain});
  }
  return plot;
}

Table totals_table(const GateSummary& summary, const CostRules& rules) {
  Table table{.header = {"total", "baseline", "now", "% allowed on one graph"}};
  for (const Metric metric : rules.metrics) {
    const int decimals = metric == Metric::kMakespan ? 1 : 0;
    table.rows.push_back({{std::string(to_string(metric))},
                          Cell::number(summary.total_before[metric], decimals),
                          Cell::number(summary.total_now[metric], decimals),
                          Cell::number(rules.tolerance[metric], 1)});
  }
  return table;
}

JsonWriter& write_kind(JsonWriter& json, const Regression& regression) {
  json.field("kind", regression.metric ? to_string(*regression.metric) : "fault");
  return regression.metric ? json : json.field("symptom", regression.symptom.text());
}

void write_regression(JsonWriter& json, const GateResult& result, const Regression& regression) {
  write_kind(json.begin_object(), regression);
  json.key("graphs").begin_array();
  for (const size_t index : regression.graphs) {
    const GatedGraph& graph = result.graphs[index];
    json.begin_object(JsonLayout::kOneLine).field("name", graph.name);
    if (const std::optional<Metric> metric = regression.metric) {
      json.field("before", graph.before->costs[*metric]).field("now", graph.now->costs[*metric]);
    } else {
      json.key("new_faults").list(texts_of(graph.new_faults()));
    }
    json.end();
  }
  json.end().field("shrunk_from", result.graphs[regression.graphs.front()].name);
  json.field("shrunk", regression.is_shrunk).field("streams", regression.smallest.tried.streams);
  if (regression.reference_fits) json.field("shrunk_against", regression.reference);
  write_json(json.key("graph"), regression.smallest.tried.graph);
  write_findings(json.key("findings"), regression.report);
  json.end();
}

size_t known_faults(const Baseline& baseline) {
  size_t count = 0;
  for (const Outcome& outcome : baseline.seeded) count += outcome.faults.size();
  for (const Baseline::OwnGraph& own : baseline.own) count += own.outcome.faults.size();
  return count;
}

}  // namespace

std::string gate_text(const GateRequest& request, const GateResult& result) {
  const GateSummary summary(request, result);
  std::string text;
  for (size_t index = 0; index < result.regressions.size(); ++index) {
    const Regression& regression = result.regressions[index];
    text += fmt::format("Regression {} of {}: {}\n{}\n", index + 1, result.regressions.size(),
                        regression_title(regression), regression_text(result, regression));
  }
  text += table_text(totals_table(summary, result.rules)) + '\n';
  for (const std::string& note : summary.notes) text += "note: " + printable(note) + "\n";
  return text + summary.headline + "\n";
}

std::string gate_json(const GateRequest& request, const GateRun& run) {
  const GateResult& result = run.result;
  const GateSummary summary(request, result);
  JsonWriter json;
  json.begin_object().field("verdict", to_string(result.verdict())).field("policy", request.policy);
  json.field("graphs", summary.graphs).key("regressions").begin_array();
  for (const Regression& regression : result.regressions) write_regression(json, result, regression);
  json.end().field("known_faults", summary.known_faults).key("fixed").begin_array();
  for (const GatedGraph* graph : summary.fixed) {
    json.begin_object(JsonLayout::kOneLine)
        .field("name", graph->name)
        .key("faults")
        .list(texts_of(graph->fixed_faults()))
        .end();
  }
  json.end().field("uncovered_faults", summary.uncovered_faults).field("unjudged", summary.unjudged);
  write_costs(json, "tolerance_percent", result.rules.tolerance, result.rules.metrics);
  write_costs(json, "total_before", summary.total_before, result.rules.metrics);
  write_costs(json, "total_now", summary.total_now, result.rules.metrics);
  json.key("notes").list(summary.notes);
  if (request.shard) write_shard_field(json, *request.shard, run.identity, [&] { write_gate_state(json, result); });
  json.end();
  return std::move(json).finish();
}

std::string gate_junit(const GateRequest& request, const GateResult& result) {
  struct Failed {
    std::string message;
    std::string details;
  };
  std::map<size_t, Failed> failed;
  for (const Regression& regression : result.regressions) {
    for (const size_t index : regression.graphs) {
      std::string& message = failed[index].message;
      message += (message.empty() ? "" : "; ") + change_text(result.rules, regression, result.graphs[index]);
    }
    failed[regression.graphs.front()].details +=
        regression_title(regression) + "\n" + regression_text(result, regression);
  }
  std::string cases;
  size_t tests = 0;
  size_t errors = 0;
  for (size_t index = 0; index < result.graphs.size(); ++index) {
    const GatedGraph& graph = result.graphs[index];
    if (!graph.now) continue;
    ++tests;
    cases += fmt::format(R"(    <testcase classname="fenceline.gate" name="{}">)", escape_xml(printable(graph.name)));
    if (const auto entry = failed.find(index); entry != failed.end()) {
      cases += fmt::format(R"(<failure message="{}">{}</failure>)", escape_xml(entry->second.message),
                           escape_xml(entry->second.details));
    } else if (graph.now->undecided) {
      ++errors;
      cases += fmt::format(R"(<error message="{}"/>)", escape_xml(printable(*graph.now->undecided)));
    } else if (graph.is_unjudged()) {
      cases += R"(<skipped message="a known crash, hang or refusal hides the rest"/>)";
    }
    cases += "</testcase>\n";
  }
  const GateSummary summary(request, result);
  std::string said = summary.headline;
  for (const std::string& note : summary.notes) said += "\n" + printable(note);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"fenceline gate\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{}"
      "    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n",
      tests, failed.size(), errors, cases, escape_xml(said));
}

std::string gate_markdown(const GateRequest& request, const GateResult& result) {
  const GateSummary summary(request, result);
  std::string text = fmt::format("## fenceline gate\n\n**{}**\n\n", escape_markdown(summary.headline));
  text += table_markdown(totals_table(summary, result.rules));
  if (!summary.notes.empty()) text += '\n';
  for (const std::string& note : summary.notes) text += "- " + escape_markdown(note) + "\n";
  for (const Regression& regression : result.regressions) {
    text += fmt::format("\n### {}\n\n{}", escape_markdown(regression_title(regression)),
                        markdown_code_block(regression_text(result, regression)));
  }
  return text;
}

std::string gate_html(const GateRequest& request, const GateResult& result) {
  const GateSummary summary(request, result);
  Page page{.title = "fenceline gate", .summary = summary.headline, .tone = tone_of(result.verdict())};
  for (const Regression& regression : result.regressions) {
    page.sections.push_back({.heading = regression_title(regression), .listing = regression_text(result, regression)});
  }
  Section costs{
      .heading = "Costs", .text = "The graphs on which each grew most.", .table = totals_table(summary, result.rules)};
  for (const Metric metric : result.rules.metrics) costs.plots.push_back(largest_changes(result, metric));
  for (const std::string& note : summary.notes) costs.listing += printable(note) + "\n";
  page.sections.insert(page.sections.begin(), std::move(costs));
  return page_html(page);
}

std::string update_text(const GateRequest& request, const GateUpdate& update) {
  std::string text;
  for (const Regression& accepted : update.accepted) text += "accepted " + regression_title(accepted) + "\n";
  const Baseline& baseline = update.baseline;
  return text + fmt::format("wrote {}: {} on {} and {} of your own, with {}\n", printable(request.baseline_path),
                            describe_policy(request.policy, request.setup), counted(baseline.cases, "seeded graph"),
                            baseline.own.size(), counted(known_faults(baseline), "known fault"));
}

std::string update_json(const GateRequest& request, const GateUpdate& update) {
  JsonWriter json;
  json.begin_object().field("verdict", "ok").field("policy", request.policy).field("baseline", request.baseline_path);
  json.field("graphs", update.baseline.cases + update.baseline.own.size());
  json.field("known_faults", known_faults(update.baseline)).key("accepted").begin_array();
  for (const Regression& accepted : update.accepted) {
    write_kind(json.begin_object(JsonLayout::kOneLine), accepted).field("graphs", accepted.graphs.size()).end();
  }
  return std::move(json.end().end()).finish();
}

}  // namespace fenceline
