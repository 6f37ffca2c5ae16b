#include "workflows/gate.h"

#include <algorithm>
#include <map>

#include "proptests/shrink.h"

namespace fenceline {
namespace {

constexpr CheckOptions kCostsOnly = {.explain = false, .name_redundant_waits = false};

std::vector<std::string> difference(std::span<const std::string> these, std::span<const std::string> those) {
  std::vector<std::string> rest;
  std::ranges::set_difference(these, those, std::back_inserter(rest));
  return rest;
}

std::vector<Regression> find_regressions(std::span<const GatedGraph> graphs, const Costs& tolerance) {
  std::map<std::pair<std::optional<Metric>, std::string>, std::vector<size_t>> groups;
  for (size_t index = 0; index < graphs.size(); ++index) {
    const GatedGraph& graph = graphs[index];
    for (const std::string& fault : graph.new_faults()) {
      std::vector<size_t>& group = groups[{std::nullopt, std::string(symptom_in(fault))}];
      if (group.empty() || group.back() != index) group.push_back(index);
    }
    for (const Metric metric : kMetrics) {
      if (graph.is_comparable() && is_worse(metric, graph.before->costs, graph.now->costs, tolerance)) {
        groups[{metric, ""}].push_back(index);
      }
    }
  }
  std::vector<Regression> regressions;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group, is_smaller, [&](size_t index) { return graphs[index].graph; });
    regressions.push_back({.metric = key.first, .symptom = key.second, .graphs = std::move(group)});
  }
  return regressions;
}

class RegressionShrinker {
 public:
  RegressionShrinker(Regression& regression, const GateResult& result, uint32_t streams, const Trial& trial)
      : regression_(regression),
        result_(result),
        example_(result.graphs[regression.graphs.front()]),
        streams_(streams),
        trial_(trial) {}

  void run(std::span<const Reference> references) {
    choose_reference(references);
    regression_.smallest = {example_.graph, streams_};
    if (reference_ || !regression_.metric) {
      // Without a reference, all that tells a new fault from a known one of the same symptom is its nodes.
      keeps_nodes_ = !reference_ && is_symptom_known();
      const auto regresses = [&](const Graph& graph) { return this->regresses(graph); };
      regression_.smallest.graph = shrink(example_.graph, regresses, ShrinkBudget::detours_for(regression_.symptom),
                                          [&] { return budget_.is_spent(); });
    }
    regression_.report = trial_(regression_.smallest, {});
    const Outcome before = outcome_by(reference_, regression_.smallest.graph);
    regression_.reference_costs = before.costs;
    std::ranges::stable_partition(regression_.report.findings, [&](const Finding& finding) {
      return is_the_new_fault(fault_text(regression_.report.schedule, finding), before);
    });
  }

 private:
  Outcome outcome_by(const Trial& trial, const Graph& graph) {
    if (!trial) return {};
    const Report report = trial({graph, streams_}, kCostsOnly);
    budget_.charge(report);
    return Outcome::of(report);
  }

  bool is_worse(const Outcome& before, const Outcome& now) const {
    return fenceline::is_worse(*regression_.metric, before.costs, now.costs, result_.tolerance);
  }

  void choose_reference(std::span<const Reference> references) {
    for (const Reference& reference : references) {
      if (!example_.before || (reference.is_stand_in && !regression_.metric)) continue;
      try {
        const Trial trial = reference.make();
        const Outcome outcome = outcome_by(trial, example_.graph);
        const bool fits = reference.is_stand_in
                              ? !is_worse(*example_.before, outcome) && is_worse(outcome, *example_.now)
                              : outcome == *example_.before;
        if (!fits) continue;
        reference_ = trial;
        regression_.reference = reference.name;
        return;
      } catch (const Undecided&) {
        // The runtime that wrote the baseline is not on this machine.
        continue;
      }
    }
  }

  bool is_symptom_known() const {
    return std::ranges::any_of(result_.graphs, [&](const GatedGraph& graph) {
      return graph.before && std::ranges::contains(graph.before->faults, regression_.symptom, symptom_in);
    });
  }

  bool is_the_new_fault(const std::string& fault, const Outcome& before) const {
    if (symptom_in(fault) != regression_.symptom) return false;
    return keeps_nodes_ ? std::ranges::binary_search(new_faults_, fault)
                        : !std::ranges::binary_search(before.faults, fault);
  }

  bool regresses(const Graph& graph) {
    const Outcome now = outcome_by(trial_, graph);
    if (!regression_.metric && !std::ranges::contains(now.faults, regression_.symptom, symptom_in)) return false;
    const Outcome before = outcome_by(reference_, graph);
    if (now.undecided || before.undecided) return false;
    // A schedule that was never made costs nothing, which is no standard to hold another to.
    if (regression_.metric) return before.costs[Metric::kStreams] > 0 && is_worse(before, now);
    return std::ranges::any_of(now.faults, [&](const std::string& fault) { return is_the_new_fault(fault, before); });
  }

  Regression& regression_;
  const GateResult& result_;
  const GatedGraph& example_;
  const std::vector<std::string> new_faults_ = example_.new_faults();
  uint32_t streams_;
  const Trial& trial_;
  Trial reference_;
  bool keeps_nodes_ = false;
  ShrinkBudget budget_;
};

}  // namespace

std::vector<std::string> GatedGraph::new_faults() const {
  if (!now) return {};
  return before ? difference(now->faults, before->faults) : now->faults;
}

std::vector<std::string> GatedGraph::fixed_faults() const {
  // A scheduler that gives no schedule has fixed nothing.
  const bool has_schedule = now && !now->undecided && (now->faults.empty() || now->costs[Metric::kStreams] > 0);
  return before && has_schedule ? difference(before->faults, now->faults) : std::vector<std::string>();
}

bool is_worse(Metric metric, const Costs& before, const Costs& now, const Costs& tolerance) {
  constexpr double kRounding = 1e-6;
  const double slack = before[metric] * tolerance[metric] / 100 + kRounding;
  if (now[metric] > before[metric] + slack) return true;
  return metric == Metric::kStreams && now[metric] < before[metric] - slack &&
         is_worse(Metric::kMakespan, before, now, tolerance);
}

void measure(std::span<GatedGraph> graphs, uint32_t streams, Shard shard, TrialPool& trials,
             const std::function<bool(const GatedGraph&)>& wanted) {
  for_each_index(shard.size(graphs.size()), trials.threads(), [&](uint32_t thread, uint64_t position) {
    GatedGraph& graph = graphs[shard.at(position)];
    if (wanted(graph)) graph.now = Outcome::of(patiently(trials.of(thread), {graph.graph, streams}, kCostsOnly));
    return true;
  });
}

Verdict GateResult::verdict() const {
  if (!regressions.empty()) return Verdict::kFault;
  const bool is_open =
      std::ranges::any_of(graphs, [](const GatedGraph& graph) { return graph.now && graph.now->undecided; });
  return is_open ? Verdict::kInconclusive : Verdict::kOk;
}

GateResult hold_to_baseline(std::vector<GatedGraph> graphs, const Costs& tolerance, uint32_t streams, TrialPool& trials,
                            std::span<const Reference> references) {
  GateResult result{.graphs = std::move(graphs), .tolerance = tolerance};
  result.regressions = find_regressions(result.graphs, tolerance);
  for_each_index(result.regressions.size(), trials.threads(), [&](uint32_t thread, uint64_t index) {
    RegressionShrinker(result.regressions[index], result, streams, trials.of(thread)).run(references);
    return true;
  });
  return result;
}

}  // namespace fenceline
