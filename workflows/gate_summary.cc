#include "workflows/gate_summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "formats/text.h"
#include "report/names.h"
#include "workflows/example_text.h"

namespace fenceline {
namespace {

constexpr size_t kMaxListed = 5;

std::string some_of(const std::vector<std::string>& items) {
  const std::string listed = fmt::to_string(fmt::join(items | std::views::take(kMaxListed), ", "));
  return printable(items.size() > kMaxListed ? fmt::format("{} and {} more", listed, items.size() - kMaxListed)
                                             : listed);
}

std::string cost_change_text(Metric metric, double before, double now) {
  const std::string percent = before > 0 ? fmt::format(" ({:+.1f}%)", (now / before - 1) * 100) : "";
  return fmt::format("{} {:.10g} -> {:.10g}{}{}", to_string(metric), before, now,
                     metric == Metric::kMakespan ? " us" : "", percent);
}

std::string shrinking_text(const Regression& regression, const GatedGraph& example) {
  const std::string name = printable(example.name);
  if (regression.reference.empty() && regression.metric) {
    return name + " is the smallest. To shrink it, name the policy as it was with --against";
  }
  if (regression.reference.empty()) return name + " shrinks to";
  std::string text = fmt::format("{} shrinks, against {}, to", name, regression.reference);
  if (!regression.metric) return text;
  const Metric metric = *regression.metric;
  return text + " " +
         cost_change_text(metric, regression.reference_costs[metric], Outcome::of(regression.report).costs[metric]) +
         " on";
}

}  // namespace

GateSummary::GateSummary(const GateRequest& request, const GateResult& result) : notes(result.notes) {
  std::vector<std::string> fixes;
  std::vector<std::string> undecided;
  size_t cheaper = 0;
  for (const GatedGraph& graph : result.graphs) {
    if (!graph.now) continue;
    ++graphs;
    known_faults += graph.now->faults.size() - graph.new_faults().size();
    if (graph.now->undecided) undecided.push_back(fmt::format("{} ({})", graph.name, *graph.now->undecided));
    for (const std::string& fault : graph.fixed_faults()) fixes.push_back(fmt::format("{} ({})", graph.name, fault));
    if (!graph.fixed_faults().empty()) fixed.push_back(&graph);
    if (!graph.is_comparable()) continue;
    bool is_cheaper = false;
    for (const Metric metric : kMetrics) {
      total_before[metric] += graph.before->costs[metric];
      total_now[metric] += graph.now->costs[metric];
      is_cheaper |= is_worse(metric, graph.now->costs, graph.before->costs, result.tolerance);
    }
    cheaper += is_cheaper;
  }
  if (known_faults > 0) notes.push_back("tolerated: " + counted(known_faults, "known fault"));
  if (!fixes.empty())
    notes.push_back(fmt::format("fixed: {}: {}", counted(fixes.size(), "known fault"), some_of(fixes)));
  if (result.regressions.empty() && (cheaper > 0 || !fixes.empty())) {
    notes.push_back(counted(cheaper + fixed.size(), "graph") + " got better; --update holds later changes to that");
  }
  if (!undecided.empty()) notes.push_back("could not be judged: " + some_of(undecided));

  headline = fmt::format(
      "{}: {} on {}: {} against {}", to_string(result.verdict()),
      result.regressions.empty() ? "no regression" : counted(result.regressions.size(), "regression"),
      counted(graphs, "graph"), describe_policy(request.policy, request.setup), printable(request.baseline_path));
}

std::string regression_title(const Regression& regression) {
  const std::string what =
      regression.metric ? fmt::format("worse {}", to_string(*regression.metric)) : "new fault: " + regression.symptom;
  return fmt::format("{}, on {}", what, counted(regression.graphs.size(), "graph"));
}

std::string change_text(const Regression& regression, const GatedGraph& graph) {
  if (const std::optional<Metric> metric = regression.metric) {
    return cost_change_text(*metric, graph.before->costs[*metric], graph.now->costs[*metric]);
  }
  std::vector<std::string> faults = graph.new_faults();
  std::erase_if(faults, [&](const std::string& fault) { return symptom_in(fault) != regression.symptom; });
  return some_of(faults);
}

std::string regression_text(const GateRequest& request, const GateResult& result, const Regression& regression) {
  std::string text;
  size_t listed = 0;
  // The user's own graphs are always named, however many seeded ones are smaller.
  for (const size_t index : regression.graphs) {
    const GatedGraph& graph = result.graphs[index];
    if (listed >= kMaxListed && !graph.is_own) continue;
    ++listed;
    text += fmt::format("  {}: {}\n", printable(graph.name), change_text(regression, graph));
  }
  if (listed < regression.graphs.size()) text += fmt::format("  and {} more\n", regression.graphs.size() - listed);
  text += fmt::format("  {}:\n", shrinking_text(regression, result.graphs[regression.graphs.front()]));
  text += example_text(regression.smallest, regression.report);
  if (regression.smallest.graph.flat().size() <= kMaxNodesInACommand) {
    text += fmt::format("  replay    {}\n",
                        check_command(regression.smallest, policy_options_text(request.policy, request.setup)));
  }
  return text;
}

}  // namespace fenceline
