// The second step of a property run: from a tally to one shrunk failure for each cause.
#include <fmt/ranges.h>

#include <algorithm>

#include "proptests/shrink.h"
#include "proptests/symptom.h"
#include "workflows/fuzz.h"

namespace fenceline {
namespace {

using Clock = std::chrono::steady_clock;

// A failure on its way down.
struct Lead {
  std::string symptom;
  const Sighting* sighting;
  const Exemplar* origin;
  Case smallest;
  bool recurs = false;
  bool is_minimal = false;
  ShrinkBudget budget;
};

FeatureSet needs_of(const Graph& graph) { return FeatureSet::of(graph).without(NodeKind::kKernel); }

// Lower is the better example of a cause.
auto rank(const Case& example) {
  return std::tuple(example.streams != Case().streams, example.graph.flat().size(),
                    example.graph.flat().edges().size());
}

FindingKind kind_in(std::string_view symptom) {
  auto kind = FindingKind::kUnordered;
  while (kind != FindingKind::kMismatch && !symptom.starts_with(to_string(kind))) {
    kind = static_cast<FindingKind>(static_cast<int>(kind) + 1);
  }
  return kind;
}

class Diagnosis {
 public:
  Diagnosis(const FuzzOptions& options, TrialPool& trials) : options_(options), trials_(trials), start_(Clock::now()) {}

  std::vector<Failure> of(const Tally& tally) {
    std::vector<Lead> leads;
    for (uint32_t feature_count = 0; feature_count <= kFeatureCount; ++feature_count) {
      const size_t known = leads.size();
      for (const auto& [suspect, sighting] : tally.sightings) {
        const Lead lead = {suspect.symptom, &sighting, &sighting.best};
        if (sighting.best.feature_count == feature_count && !is_explained(lead, leads)) leads.push_back(lead);
      }
      for_each_index(leads.size() - known, trials_.threads(), [&](uint32_t thread, uint64_t index) {
        descend(leads[known + index], trials_.of(thread));
        return true;
      });
    }
    keep_one_per_cause(leads);

    std::vector<Failure> failures(leads.size());
    for_each_index(leads.size(), trials_.threads(), [&](uint32_t thread, uint64_t index) {
      failures[index] = finish(leads[index], trials_.of(thread));
      return true;
    });
    return without_repeats(std::move(failures));
  }

 private:
  // Shrinking gets a moment even when the time is up, since its first steps gain the most.
  bool is_out_of_time() const {
    constexpr auto kGrace = std::chrono::seconds(2);
    const bool is_over = (options_.interrupted != nullptr && options_.interrupted->load()) ||
                         (options_.deadline && Clock::now() > *options_.deadline);
    return is_over && Clock::now() > start_ + kGrace;
  }

  // Whether another lead has the same case, or has found a cause that the plainest case of this one could not avoid.
  bool is_explained(const Lead& lead, std::span<const Lead> others) const {
    const FeatureSet has = needs_of(options_.cases.at(lead.origin->index).graph);
    return std::ranges::any_of(others, [&](const Lead& other) {
      if (other.symptom != lead.symptom) return false;
      const FeatureSet needs = needs_of(other.smallest.graph);
      return other.sighting->best == *lead.origin || (other.recurs && needs.size() > 0 && has.contains(needs));
    });
  }

  static bool fails(Lead& lead, const Case& tried, const Trial& trial) {
    const Report report = trial(tried, CheckOptions::verdict_only());
    lead.budget.charge(report);
    return shows(report, lead.symptom);
  }

  void shrink_lead(Lead& lead, const Trial& trial, uint32_t detours) const {
    const auto still_fails = [&](const Graph& graph) { return fails(lead, {graph, lead.smallest.streams}, trial); };
    const auto must_stop = [&] { return lead.budget.is_spent() || is_out_of_time(); };
    lead.smallest.graph = shrink(lead.smallest.graph, still_fails, detours, must_stop);
    if (detours == 0) lead.is_minimal = !must_stop();
  }

  void descend(Lead& lead, const Trial& trial) const {
    for (const Exemplar* exemplar : {&lead.sighting->best, &lead.sighting->first}) {
      lead.origin = exemplar;
      lead.smallest = options_.cases.at(exemplar->index);
      lead.recurs = fails(lead, lead.smallest, trial);
      if (lead.recurs) break;
    }
    if (!lead.recurs) return;
    // On the default stream count, the graph alone reproduces the failure.
    const Case usual = {lead.smallest.graph};
    if (!options_.cases.generator.streams && lead.smallest.streams != usual.streams && fails(lead, usual, trial)) {
      lead.smallest = usual;
    }
    shrink_lead(lead, trial, /*detours=*/0);
  }

  static void keep_one_per_cause(std::vector<Lead>& leads) {
    std::ranges::stable_sort(leads, {}, [](const Lead& lead) { return std::pair(!lead.recurs, rank(lead.smallest)); });
    std::vector<Lead> kept;
    for (const Lead& lead : leads) {
      const auto covers = [&](const Lead& other) {
        return other.symptom == lead.symptom &&
               (!lead.recurs || needs_of(other.smallest.graph) == needs_of(lead.smallest.graph));
      };
      if (std::ranges::none_of(kept, covers)) kept.push_back(lead);
    }
    leads = std::move(kept);
  }

  Failure finish(Lead lead, const Trial& trial) const {
    Failure failure{.symptoms = {lead.symptom}, .origin = lead.origin->index, .cases = lead.sighting->cases};
    const Case original = options_.cases.at(failure.origin);
    std::vector<Case> candidates;
    if (lead.recurs) {
      if (const uint32_t detours = ShrinkBudget::detours_for(lead.symptom)) shrink_lead(lead, trial, detours);
      candidates = {{renumbered(lead.smallest.graph), lead.smallest.streams}, lead.smallest, original};
    }
    // What is reported must fail on its own, not because of the cases before it.
    for (const Case& candidate : candidates) {
      failure.report = trials_.fresh()(candidate, {});
      if (!shows(failure.report, lead.symptom)) continue;
      std::ranges::stable_partition(failure.report.findings,
                                    [&](const Finding& finding) { return symptom_of(finding) == lead.symptom; });
      failure.smallest = candidate;
      failure.is_minimal = lead.is_minimal && !is_smaller(lead.smallest.graph, candidate.graph);
      failure.needs = needs_of(candidate.graph);
      return failure;
    }
    failure.recurs = false;
    failure.smallest = original;
    failure.report = {.schedule = {.graph = original.graph}};
    const FindingKind kind = kind_in(lead.symptom);
    // Only these kinds can do without the schedule that showed them.
    const bool is_of_a_process = kind >= FindingKind::kCrash;
    failure.report.add({.kind = is_of_a_process ? kind : FindingKind::kMismatch,
                        .detail = is_of_a_process ? lead.origin->seen
                                                  : "one run showed " + lead.origin->seen + ", and the next did not"});
    return failure;
  }

  // A failure is dropped if a plainer one shows its symptom too, and either needs the same or already needs something
  // that it does. What plain kernels show never covers a failure that needs more.
  static std::vector<Failure> without_repeats(std::vector<Failure> failures) {
    std::ranges::stable_sort(failures, {}, [](const Failure& failure) {
      return std::tuple(!failure.recurs, failure.needs.size(), failure.needs.text(), rank(failure.smallest),
                        failure.symptoms.front());
    });
    std::vector<Failure> kept;
    for (Failure& failure : failures) {
      const std::string& symptom = failure.symptoms.front();
      const auto same = std::ranges::find_if(kept, [&](const Failure& other) {
        if (!failure.recurs && !other.recurs)
          return other.origin == failure.origin || std::ranges::contains(other.symptoms, symptom);
        const bool is_akin =
            failure.needs.contains(other.needs) && (other.needs.size() > 0 || failure.needs.size() == 0);
        return (is_akin || !failure.recurs) && shows(other.report, symptom);
      });
      if (same == kept.end()) {
        kept.push_back(std::move(failure));
      } else if (!std::ranges::contains(same->symptoms, symptom)) {
        same->symptoms.push_back(symptom);
        same->cases = std::max(same->cases, failure.cases);
      }
    }
    return kept;
  }

  const FuzzOptions& options_;
  TrialPool& trials_;
  Clock::time_point start_;
};

}  // namespace

std::string Failure::title() const {
  const std::string names = fmt::format("{}", fmt::join(symptoms, ", "));
  if (!recurs) return names + " (did not recur)";
  return needs == FeatureSet() ? names : fmt::format("{} (needs {})", names, needs.text());
}

std::vector<Failure> diagnose(const Tally& tally, const FuzzOptions& options, TrialPool& trials) {
  return Diagnosis(options, trials).of(tally);
}

}  // namespace fenceline
