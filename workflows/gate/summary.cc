#include "workflows/gate/summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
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

std::string shrinking_text(const CostRules& rules, const Regression& regression, const GatedGraph& example) {
  const std::string name = printable(example.name);
  const std::string reference = printable(regression.reference);
  if (!regression.is_shrunk) {
    const std::string misfit = reference.empty() ? "" : reference + " does not give what the baseline recorded. ";
    return fmt::format(
        "{} is the smallest. {}To shrink it, name the policy as it was with --against, or the runtime with "
        "--against-runtime",
        name, misfit);
  }
  if (!regression.reference_fits) return name + " shrinks to";
  const std::string text = fmt::format("{} shrinks, against {}, to", name, reference);
  return regression.metric ? fmt::format("{} {} on", text, change_text(rules, regression, regression.smallest)) : text;
}

void add_each(std::vector<std::string>& list, const GatedGraph& graph, std::span<const Fault> faults) {
  for (const Fault& fault : faults) list.push_back(fmt::format("{} ({})", graph.name, fault.text()));
}

}  // namespace

GateSummary::GateSummary(const GateRequest& request, const GateResult& result) : notes(result.notes) {
  CostRules without_a_fix = result.rules;
  without_a_fix.is_a_fix = false;
  std::vector<std::string> fixes;
  std::vector<std::string> uncovered;
  std::vector<std::string> undecided;
  size_t better = 0;
  size_t excused = 0;
  for (const GatedGraph& graph : result.graphs) {
    if (!graph.now) continue;
    ++graphs;
    const std::vector<Fault> fixed_here = graph.fixed_faults();
    const std::vector<Fault> uncovered_here = graph.uncovered_faults();
    known_faults += graph.now->faults.size() - graph.new_faults().size() - uncovered_here.size();
    unjudged += graph.is_unjudged();
    if (graph.now->undecided) undecided.push_back(fmt::format("{} ({})", graph.name, *graph.now->undecided));
    add_each(fixes, graph, fixed_here);
    add_each(uncovered, graph, uncovered_here);
    if (!fixed_here.empty()) fixed.push_back(&graph);
    better += !fixed_here.empty() || result.rules.is_cheaper(graph);
    excused += without_a_fix.is_worse(graph) && !result.rules.is_worse(graph);
    if (!graph.is_comparable()) continue;
    for (const Metric metric : result.rules.metrics) {
      total_before[metric] += graph.before->costs[metric];
      total_now[metric] += graph.now->costs[metric];
    }
  }
  uncovered_faults = uncovered.size();

  if (known_faults > 0) notes.push_back("tolerated: " + counted(known_faults, "known fault"));
  if (unjudged > 0)
    notes.push_back("unjudged: " + counted(unjudged, "graph") +
                    ", where a known crash, hang or refusal hides the rest");
  if (!fixes.empty())
    notes.push_back(fmt::format("fixed: {}: {}", counted(fixes.size(), "known fault"), some_of(fixes)));
  if (!uncovered.empty()) {
    notes.push_back(fmt::format("uncovered: {} that a graver one used to hide: {}", counted(uncovered.size(), "fault"),
                                some_of(uncovered)));
  }
  if (excused > 0) {
    notes.push_back(fmt::format("the fix adds cost on {} where no fault showed, but no more than plain markers would",
                                counted(excused, "graph")));
  }
  if (result.regressions.empty() && better > 0) {
    notes.push_back(counted(better, "graph") + " got better; --update holds later changes to that");
  }
  const size_t on_one_stream = std::ranges::count_if(
      result.graphs, [](const GatedGraph& graph) { return graph.now && graph.now->costs[Metric::kStreams] == 1; });
  if (traits_of(request.policy).schedules_natively && 2 * on_one_stream > graphs) {
    notes.push_back(fmt::format("the runtime put {} of {} on one stream, where they could not show a missing marker",
                                on_one_stream, counted(graphs, "graph")));
  }
  if (!undecided.empty()) notes.push_back("could not be judged: " + some_of(undecided));

  headline =
      fmt::format("{}: {} on {}{}: {} against {}", to_string(result.verdict()),
                  result.regressions.empty() ? "no regression" : counted(result.regressions.size(), "regression"),
                  counted(graphs, "graph"), unjudged > 0 ? fmt::format(", {} of them unjudged", unjudged) : "",
                  describe_policy(request.policy, request.setup), printable(request.baseline_path));
}

std::string regression_title(const Regression& regression) {
  const std::string what = regression.metric ? fmt::format("worse {}", to_string(*regression.metric))
                                             : "new fault: " + regression.symptom.text();
  return fmt::format("{}, on {}", what, counted(regression.graphs.size(), "graph"));
}

std::string change_text(const CostRules& rules, const Regression& regression, const GatedGraph& graph) {
  if (const std::optional<Metric> metric = regression.metric) {
    std::string change = cost_change_text(*metric, graph.before->costs[*metric], graph.now->costs[*metric]);
    const double limit = rules.limit(*metric, graph);
    if (!rules.is_a_fix || graph.now->costs[*metric] <= limit) return change;
    return fmt::format("{}, where a fix may cost {:.{}f}", change,
                       metric == Metric::kMakespan ? limit : std::floor(limit), metric == Metric::kMakespan ? 1 : 0);
  }
  std::vector<Fault> faults = graph.new_faults();
  std::erase_if(faults, [&](const Fault& fault) { return fault.symptom != regression.symptom; });
  return some_of(texts_of(faults));
}

std::string regression_text(const GateResult& result, const Regression& regression) {
  std::string text;
  size_t listed = 0;
  // The user's own graphs are always named, however many seeded ones are smaller.
  for (const size_t index : regression.graphs) {
    const GatedGraph& graph = result.graphs[index];
    if (listed >= kMaxListed && !graph.is_own) continue;
    ++listed;
    text += fmt::format("  {}: {}\n", printable(graph.name), change_text(result.rules, regression, graph));
  }
  if (listed < regression.graphs.size()) text += fmt::format("  and {} more\n", regression.graphs.size() - listed);
  text += fmt::format("  {}:\n", shrinking_text(result.rules, regression, result.graphs[regression.graphs.front()]));
  const Case& example = regression.smallest.tried;
  text += example_text(example, regression.report);
  if (fits_in_a_command(example))
    text += fmt::format("  replay    {}\n", check_command(example, result.judging_options));
  return text;
}

}  // namespace fenceline
