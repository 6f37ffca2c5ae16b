#include "workflows/gate/gate.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>

#include "base/threads.h"
#include "proptests/shrink.h"

namespace fenceline {
namespace {

class RegressionShrinker {
 public:
  RegressionShrinker(Regression& regression, const GateResult& result, const BaselineJudge& judge, TrialPool& trials,
                     uint32_t thread)
      : regression_(regression), result_(result), judge_(judge), trials_(trials), trial_(trials.of(thread)) {}

  void run(const std::optional<Reference>& reference) {
    GatedGraph& smallest = regression_.smallest = result_.graphs[regression_.graphs.front()];
    if (reference && smallest.before) try_reference(*reference);
    // A symptom that the baseline has nowhere is new on any graph. All else needs the old scheduler to be told apart.
    regression_.is_shrunk = regression_.reference_fits || (!regression_.metric && !is_symptom_known());
    if (regression_.is_shrunk) {
      const Case original = smallest.tried;
      const auto regresses = [&](const Graph& graph) { return is_regression(measured(original.with(graph))); };
      const uint32_t detours = regression_.metric ? kDefaultDetours : ShrinkBudget::detours_for(regression_.symptom);
      Case shrunk = original.with(shrink(original.graph, regresses, detours, [&] { return budget_.is_spent(); }));
      if (const Case once = {shrunk.graph, shrunk.streams}; shrunk.is_asked_twice && regresses_when_new(once))
        shrunk = once;
      if (GatedGraph example = measured(shrunk); is_regression(example)) smallest = std::move(example);
    }
    regression_.report = with_new_findings_first(judge_.report(trial_, smallest.tried, /*explains=*/true));
  }

 private:
  Outcome outcome_by(const Trial& trial, const Case& tried, const std::optional<Outcome>& before) {
    const Report report = judge_.report(trial, tried);
    budget_.charge(report);
    return judge_.outcome(report, before);
  }

  bool gives_the_baseline(const Trial& trial, const GatedGraph& graph) {
    if (!graph.before) return true;
    const Outcome outcome = outcome_by(trial, graph.tried, graph.before);
    const auto is_same = [&](Metric metric) { return outcome.costs[metric] == graph.before->costs[metric]; };
    return outcome.faults == graph.before->faults &&
           (!graph.has_steady_costs || std::ranges::all_of(result_.rules.metrics, is_same));
  }

  void try_reference(const Reference& reference) {
    // Two schedulers may well agree on one small graph.
    constexpr size_t kTriedGraphs = 8;
    try {
      const Trial trial = reference.make();
      regression_.reference = reference.name;
      regression_.reference_fits =
          std::ranges::all_of(regression_.graphs | std::views::take(kTriedGraphs),
                              [&](size_t index) { return gives_the_baseline(trial, result_.graphs[index]); });
      if (regression_.reference_fits) reference_ = trial;
    } catch (const Undecided&) {
      // The runtime that wrote the baseline is not on this machine.
      regression_.reference.clear();
    }
  }

  bool is_symptom_known() const {
    return std::ranges::any_of(result_.graphs, [&](const GatedGraph& graph) {
      return graph.before && std::ranges::contains(graph.before->faults, regression_.symptom, &Fault::symptom);
    });
  }

  GatedGraph measured(const Case& tried) {
    GatedGraph graph{.tried = tried, .now = outcome_by(trial_, tried, std::nullopt)};
    const bool may_regress =
        regression_.metric || std::ranges::contains(graph.now->faults, regression_.symptom, &Fault::symptom);
    if (reference_ && may_regress) graph.before = outcome_by(reference_, tried, std::nullopt);
    return graph;
  }

  bool regresses_when_new(const Case& tried) {
    GatedGraph graph = measured(tried);
    graph.now = outcome_by(trials_.fresh(), tried, std::nullopt);
    return is_regression(graph);
  }

  bool is_regression(const GatedGraph& graph) const {
    if (graph.before && graph.before->undecided) return false;
    if (regression_.metric) return result_.rules.is_worse(*regression_.metric, graph);
    return std::ranges::contains(graph.new_faults(), regression_.symptom, &Fault::symptom);
  }

  // The report, or one that it masks, whichever shows the regression.
  Report with_new_findings_first(Report report) const {
    if (regression_.metric) return report;
    const std::vector<Fault> new_faults = regression_.smallest.new_faults();
    const auto is_new = [&](const Finding& finding) {
      return Symptom::of(finding) == regression_.symptom &&
             std::ranges::binary_search(new_faults, Fault::of(report.subject(), finding));
    };
    if (std::ranges::any_of(report.findings, is_new) || report.masked.empty()) {
      std::ranges::stable_partition(report.findings, is_new);
      return report;
    }
    const auto masked =
        std::ranges::find_if(report.masked, [&](const Report& other) { return shows(other, regression_.symptom); });
    return masked == report.masked.end() ? report : with_new_findings_first(*masked);
  }

  Regression& regression_;
  const GateResult& result_;
  const BaselineJudge& judge_;
  const TrialPool& trials_;
  const Trial& trial_;
  Trial reference_;
  ShrinkBudget budget_;
};

}  // namespace

Report BaselineJudge::report(const Trial& trial, const Case& tried, bool explains) const {
  const CheckOptions options{.explain = explains, .name_redundant_waits = false, .looks_behind_faults = !is_format_1_};
  return tried.doubts.empty() ? patiently(trial, tried, options) : trial(tried, options);
}

Outcome BaselineJudge::outcome(const Report& report, const std::optional<Outcome>& before) const {
  Outcome outcome = Outcome::of(report, timing_);
  if (!is_format_1_ || !before) return outcome;
  // What the first format could not record is not new just because it is missing there.
  const auto is_unrecordable = [&](const Fault& fault) {
    const auto& [needs_relaunch, kind, aspect] = fault.symptom;
    if (aspect == Symptom::Aspect::kStreams) return outcome.costs[Metric::kStreams] <= before->costs[Metric::kStreams];
    const bool was_masked =
        needs_relaunch && !std::ranges::all_of(before->faults, &Symptom::needs_relaunch, &Fault::symptom);
    return aspect == Symptom::Aspect::kAcquire || was_masked;
  };
  std::erase_if(outcome.faults, is_unrecordable);
  return outcome;
}

void measure(std::span<GatedGraph> graphs, const BaselineJudge& judge, TrialPool& trials, const Measuring& how) {
  std::mutex mutex;
  for_each_index(how.shard.size(graphs.size()), trials.threads(), [&](uint32_t thread, uint64_t position) {
    GatedGraph& graph = graphs[how.shard.at(position)];
    graph.now = judge.outcome(judge.report(trials.of(thread), graph.tried), graph.before);
    const bool is_new_hang = graph.now->has(FindingKind::kTimeout) && !graph.new_faults().empty();
    if (is_new_hang && how.confirms_hangs)
      graph.now = judge.outcome(judge.report(trials.fresh(), graph.tried), graph.before);
    const std::scoped_lock lock(mutex);
    return !how.on_measured || how.on_measured(graph);
  });
}

Verdict GateResult::verdict() const {
  if (!regressions.empty()) return Verdict::kFault;
  const bool is_open =
      std::ranges::any_of(graphs, [](const GatedGraph& graph) { return graph.now && graph.now->undecided; });
  return is_open ? Verdict::kInconclusive : Verdict::kOk;
}

std::vector<Regression> find_regressions(std::span<const GatedGraph> graphs, const CostRules& rules) {
  std::map<std::pair<std::optional<Metric>, Symptom>, std::vector<size_t>> groups;
  for (size_t index = 0; index < graphs.size(); ++index) {
    for (const Fault& fault : graphs[index].new_faults()) {
      std::vector<size_t>& group = groups[{std::nullopt, fault.symptom}];
      if (group.empty() || group.back() != index) group.push_back(index);
    }
    for (const Metric metric : rules.metrics) {
      if (rules.is_worse(metric, graphs[index])) groups[{metric, Symptom()}].push_back(index);
    }
  }
  std::vector<Regression> regressions;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group, is_smaller, [&](size_t index) { return graphs[index].tried.graph; });
    regressions.push_back({.metric = key.first, .symptom = key.second, .graphs = std::move(group)});
  }
  return regressions;
}

void shrink_regressions(GateResult& result, const BaselineJudge& judge, TrialPool& trials,
                        const std::optional<Reference>& reference) {
  for_each_index(result.regressions.size(), trials.threads(), [&](uint32_t thread, uint64_t index) {
    RegressionShrinker(result.regressions[index], result, judge, trials, thread).run(reference);
    return true;
  });
}

}  // namespace fenceline
