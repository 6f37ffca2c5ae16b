#include "workflows/gate/rules.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/invariant.h"

namespace fenceline {
namespace {

std::vector<Fault> difference(std::span<const Fault> these, std::span<const Fault> those) {
  invariant(std::ranges::is_sorted(these) && std::ranges::is_sorted(those), "an outcome's faults are sorted");
  std::vector<Fault> rest;
  std::ranges::set_difference(these, those, std::back_inserter(rest));
  return rest;
}

// Tells which faults an outcome could not have shown.
class BlindSpots {
 public:
  explicit BlindSpots(const Outcome& before) : has_schedule_(before.has_schedule()) {
    for (const auto& [symptom, place] : before.faults) {
      if (symptom.needs_relaunch) continue;
      if (symptom.kind == FindingKind::kMissing || symptom.kind == FindingKind::kRepeated)
        unjudged_nodes_.insert(place);
      if (symptom.kind == FindingKind::kUnordered) unordered_pairs_.insert(place);
    }
  }

  bool hide(const Fault& fault) const {
    const auto& [symptom, place] = fault;
    // An error in place of a crash is a step forward. A hang is none.
    if (symptom.leaves_no_schedule()) return !has_schedule_ && symptom.kind == FindingKind::kRejected;
    if (!has_schedule_) return true;
    // A read is called stale only once it is ordered.
    if (symptom.kind == FindingKind::kStale && unordered_pairs_.contains(place)) return true;
    return names_an_unjudged_node(place);
  }

 private:
  // A node's own name may hold a ">".
  bool names_an_unjudged_node(std::string_view pair) const {
    for (size_t arrow = pair.find('>'); arrow != std::string_view::npos; arrow = pair.find('>', arrow + 1)) {
      if (unjudged_nodes_.contains(pair.substr(0, arrow)) || unjudged_nodes_.contains(pair.substr(arrow + 1)))
        return true;
    }
    return false;
  }

  bool has_schedule_;
  std::set<std::string_view> unjudged_nodes_;
  std::set<std::string_view> unordered_pairs_;
};

// The faults that the baseline lacks, and that it either could not have shown or could.
std::vector<Fault> unrecorded_faults(const GatedGraph& graph, bool were_hidden) {
  if (!graph.now) return {};
  if (!graph.before) return were_hidden ? std::vector<Fault>() : graph.now->faults;
  std::vector<Fault> faults = difference(graph.now->faults, graph.before->faults);
  if (faults.empty()) return faults;
  const BlindSpots blind_spots(*graph.before);
  std::erase_if(faults, [&](const Fault& fault) { return blind_spots.hide(fault) != were_hidden; });
  return faults;
}

// With such a fault, a schedule leaves out work or streams, so its costs are no standard for one without.
bool spoils_costs(const Fault& fault) {
  const FindingKind kind = fault.symptom.kind;
  return !fault.symptom.needs_relaunch && (fault.symptom.leaves_no_schedule() || kind == FindingKind::kDeadlock ||
                                           kind == FindingKind::kMissing || kind == FindingKind::kMisplaced);
}

}  // namespace

std::vector<Fault> GatedGraph::new_faults() const { return unrecorded_faults(*this, /*were_hidden=*/false); }

std::vector<Fault> GatedGraph::uncovered_faults() const { return unrecorded_faults(*this, /*were_hidden=*/true); }

std::vector<Fault> GatedGraph::fixed_faults() const {
  // Where there is no schedule, a doubt or a new fault, a known one may only be out of sight.
  if (!before || !now || !now->has_schedule() || now->undecided || !new_faults().empty()) return {};
  return difference(before->faults, now->faults);
}

bool GatedGraph::has_judged_costs() const {
  return has_steady_costs && before && now && now->has_schedule() && !now->undecided && new_faults().empty();
}

bool GatedGraph::is_comparable() const {
  return has_judged_costs() && std::ranges::none_of(fixed_faults(), spoils_costs);
}

void CostRules::take_in(std::span<const GatedGraph> graphs) {
  double sum_of_logs = 0;
  size_t count = 0;
  for (const GatedGraph& graph : graphs) {
    is_a_fix |= !graph.fixed_faults().empty();
    if (!graph.is_comparable()) continue;
    const double before = graph.before->plain_costs[Metric::kMakespan];
    const double now = graph.now->plain_costs[Metric::kMakespan];
    if (before == 0 || now == 0) continue;
    sum_of_logs += std::log(now / before);
    ++count;
  }
  places_as_well = count == 0 || std::exp(sum_of_logs / count) <= tolerated(Metric::kMakespan, 1);
}

double CostRules::tolerated(Metric metric, double cost) const {
  constexpr double kRounding = 1e-6;
  return cost * (1 + tolerance[metric] / 100) + kRounding;
}

double CostRules::limit(Metric metric, const GatedGraph& graph) const {
  const double usual = tolerated(metric, graph.before->costs[metric]);
  if (!is_a_fix && graph.fixed_faults().empty()) return usual;
  if (metric != Metric::kMakespan) return std::max(usual, graph.now->plain_costs[metric]);
  // A marker in another place can cost a little more than the plain one, hence the tolerance.
  const double plain_before = graph.before->plain_costs[metric];
  const bool takes_old_placement = !places_as_well && graph.is_comparable() && plain_before > 0;
  return std::max(usual, tolerated(metric, takes_old_placement ? plain_before : graph.now->plain_costs[metric]));
}

bool CostRules::is_worse(Metric metric, const GatedGraph& graph) const {
  if (!graph.has_judged_costs()) return false;
  const Costs& before = graph.before->costs;
  const Costs& now = graph.now->costs;
  if (now[metric] > limit(metric, graph)) return true;
  if (metric != Metric::kStreams || !graph.is_comparable() || tolerated(metric, now[metric]) >= before[metric])
    return false;
  const double excused = is_a_fix ? graph.before->plain_costs[Metric::kMakespan] : 0;
  return now[Metric::kMakespan] > tolerated(Metric::kMakespan, std::max(before[Metric::kMakespan], excused));
}

bool CostRules::is_worse(const GatedGraph& graph) const {
  return std::ranges::any_of(metrics, [&](Metric metric) { return is_worse(metric, graph); });
}

bool CostRules::is_cheaper(const GatedGraph& graph) const {
  const auto exceeds = [&](const Outcome& one, const Outcome& other) {
    return std::ranges::any_of(
        metrics, [&](Metric metric) { return one.costs[metric] > tolerated(metric, other.costs[metric]); });
  };
  return graph.is_comparable() && std::ranges::none_of(graph.now->faults, spoils_costs) &&
         exceeds(*graph.before, *graph.now) && !exceeds(*graph.now, *graph.before);
}

}  // namespace fenceline
