// The second step of a property run: from a tally to one shrunk failure for each cause.
//
// A case with several features is filed under each, since any may be to blame. Shrinking every bucket would mostly find
// one cause again and again, so the buckets whose best case has the fewest features go first, and each cause that is
// found spares the later buckets that could not have avoided it:
//
//     bucket                     its best case has     outcome
//     unordered edge, child      child                 shrunk, and still needs child: a cause
//     unordered edge, host       child, host           skipped: that cause explains it
//     unordered edge, disabled   disabled, memcpy      shrunk, and needs only disabled: a second cause
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/invariant.h"
#include "base/process.h"
#include "base/threads.h"
#include "proptests/shrink.h"
#include "proptests/symptom.h"
#include "workflows/fuzz/fuzz.h"

namespace fenceline {
namespace {

using Clock = std::chrono::steady_clock;

// A failure on its way down.
struct Counterexample {
  Symptom symptom;
  const Bucket* bucket;
  const FailingCase* origin;
  Case smallest;
  bool is_retried = false;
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

// Each case counts once for each failure that it shows. A symptom goes to the failure that needs the most of what the
// case has, or else to the plainest that has the symptom at all.
void count_cases(const Tally& tally, std::span<Failure> failures) {
  for (const auto& [signature, cases] : tally.cases_by_signature) {
    std::set<Failure*> shown;
    for (const auto& [symptom, blamed] : signature) {
      const auto fit = [&](const Failure& failure) {
        const bool has_needs = blamed.contains(failure.needs);
        return std::tuple(std::ranges::contains(failure.symptoms, symptom) || shows(failure.report, symptom), has_needs,
                          has_needs ? failure.needs.size() : 0, std::ranges::contains(failure.symptoms, symptom));
      };
      if (!failures.empty()) shown.insert(&*std::ranges::max_element(failures, {}, fit));
    }
    for (Failure* failure : shown) failure->cases += cases;
  }
}

class Diagnosis {
 public:
  Diagnosis(const FuzzOptions& options, TrialPool& trials) : options_(options), trials_(trials), start_(Clock::now()) {}

  std::vector<Failure> of(const Tally& tally) {
    const ScopedCutoff cutoff(last_moment());
    std::vector<Counterexample> examples;
    for (uint32_t feature_count = 0; feature_count <= kFeatureCount; ++feature_count) {
      const size_t known = examples.size();
      for (const auto& [key, bucket] : tally.buckets) {
        const Counterexample example = {key.symptom, &bucket, &bucket.best};
        if (bucket.best.feature_count == feature_count && !is_explained(example, examples)) examples.push_back(example);
      }
      for_each_index(examples.size() - known, trials_.threads(), [&](uint32_t thread, uint64_t index) {
        unless_cut_off([&] { descend(examples[known + index], trials_.of(thread)); });
        return true;
      });
    }
    keep_one_per_cause(examples);

    std::vector<Failure> failures(examples.size());
    for_each_index(examples.size(), trials_.threads(), [&](uint32_t thread, uint64_t index) {
      failures[index] = finish(examples[index], thread);
      return true;
    });
    failures = without_repeats(std::move(failures));
    invariant(failures.empty() == (tally.faulty_cases == 0), "no faulty case goes without a failure");
    count_cases(tally, failures);
    return failures;
  }

 private:
  // Shrinking gets a moment even when the time is up, since its first steps gain the most. So does trying its result
  // again in a new process.
  static constexpr auto kGrace = std::chrono::seconds(2);

  std::optional<Clock::time_point> last_moment() const {
    if (options_.interrupted != nullptr && options_.interrupted->load()) return start_ + 2 * kGrace;
    return options_.deadline.transform(
        [&](Clock::time_point end) { return std::max(end, start_ + kGrace) + 2 * kGrace; });
  }

  // Returns whether `work` got to its end.
  static bool unless_cut_off(const auto& work) {
    try {
      work();
      return true;
    } catch (const CutOff&) {
      return false;
    }
  }

  bool is_out_of_time() const {
    const bool is_over = (options_.interrupted != nullptr && options_.interrupted->load()) ||
                         (options_.deadline && Clock::now() > *options_.deadline);
    return is_over && Clock::now() > start_ + kGrace;
  }

  // Whether another example has the same case, or has found a cause that the plainest case of this one could not avoid.
  bool is_explained(const Counterexample& example, std::span<const Counterexample> others) const {
    const FeatureSet has = needs_of(options_.cases.at(example.origin->index).graph);
    return std::ranges::any_of(others, [&](const Counterexample& other) {
      if (other.symptom != example.symptom) return false;
      const FeatureSet needs = needs_of(other.smallest.graph);
      return other.bucket->best == *example.origin || (other.recurs && needs.size() > 0 && has.contains(needs));
    });
  }

  static bool fails(Counterexample& example, const Case& tried, const Trial& trial) {
    const Report report = trial(tried, CheckOptions::verdict_only());
    example.budget.charge(report);
    return shows(report, example.symptom);
  }

  void shrink_example(Counterexample& example, const Trial& trial, uint32_t detours) const {
    const auto still_fails = [&](const Graph& graph) { return fails(example, example.smallest.with(graph), trial); };
    const auto must_stop = [&] { return example.budget.is_spent() || is_out_of_time(); };
    example.smallest.graph = shrink(example.smallest.graph, still_fails, detours, must_stop);
    if (detours == 0) example.is_minimal = !must_stop();
  }

  void descend(Counterexample& example, const Trial& trial) const {
    for (const FailingCase* failing : {&example.bucket->best, &example.bucket->first}) {
      example.origin = failing;
      example.smallest = options_.cases.at(failing->index);
      example.recurs = fails(example, example.smallest, trial);
      if (example.recurs) break;
    }
    example.is_retried = true;
    if (!example.recurs) return;
    // On the default stream count, the graph alone reproduces the failure.
    Case usual = example.smallest;
    usual.streams = Case().streams;
    if (!options_.cases.generator.streams && example.smallest.streams != usual.streams &&
        fails(example, usual, trial)) {
      example.smallest = usual;
    }
    shrink_example(example, trial, /*detours=*/0);
  }

  static void keep_one_per_cause(std::vector<Counterexample>& examples) {
    std::ranges::stable_sort(
        examples, {}, [](const Counterexample& example) { return std::pair(!example.recurs, rank(example.smallest)); });
    std::vector<Counterexample> kept;
    for (const Counterexample& example : examples) {
      const auto covers = [&](const Counterexample& other) {
        return other.symptom == example.symptom &&
               (!example.recurs || needs_of(other.smallest.graph) == needs_of(example.smallest.graph));
      };
      if (std::ranges::none_of(kept, covers)) kept.push_back(example);
    }
    examples = std::move(kept);
  }

  // What is reported must fail on its own, not because of the cases before it.
  bool confirm(Counterexample example, uint32_t thread, Failure& failure) const {
    if (const uint32_t detours = ShrinkBudget::detours_for(example.symptom))
      shrink_example(example, trials_.of(thread), detours);
    std::vector<Case> candidates = {example.smallest.with(renumbered(example.smallest.graph)), example.smallest,
                                    failure.smallest};
    if (example.smallest.is_asked_twice)
      candidates.insert(candidates.begin(), {candidates[0].graph, example.smallest.streams});
    for (const Case& candidate : candidates) {
      failure.report = trials_.fresh()(candidate, {});
      if (!shows(failure.report, example.symptom)) continue;
      std::ranges::stable_partition(failure.report.findings,
                                    [&](const Finding& finding) { return Symptom::of(finding) == example.symptom; });
      failure.smallest = candidate;
      failure.is_minimal = example.is_minimal && !is_smaller(example.smallest.graph, candidate.graph);
      failure.needs = needs_of(candidate.graph);
      return true;
    }
    return false;
  }

  Failure finish(const Counterexample& example, uint32_t thread) const {
    Failure failure{.smallest = options_.cases.at(example.origin->index),
                    .symptoms = {example.symptom},
                    .origin = example.origin->index,
                    .recurs = false};
    failure.is_cut_off =
        !unless_cut_off([&] { failure.recurs = example.recurs && confirm(example, thread, failure); }) ||
        !example.is_retried;
    if (failure.recurs) return failure;

    failure.report = {.schedule = {.graph = failure.smallest.graph}};
    // Only these kinds can do without the schedule that showed them.
    const bool is_of_a_process = example.symptom.leaves_no_schedule() || example.symptom.kind == FindingKind::kMismatch;
    const std::string seen =
        "one run showed " + example.origin->seen + (failure.is_cut_off ? "" : ", and the next did not");
    failure.report.add({.kind = is_of_a_process ? example.symptom.kind : FindingKind::kMismatch,
                        .detail = is_of_a_process ? example.origin->seen : seen});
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
      const Symptom symptom = failure.symptoms.front();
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
  const std::string names = fmt::format("{}", fmt::join(symptoms | std::views::transform(&Symptom::text), ", "));
  if (!recurs) return names + (is_cut_off ? " (not tried again)" : " (did not recur)");
  return needs == FeatureSet() ? names : fmt::format("{} (needs {})", names, needs.text());
}

std::vector<Failure> diagnose(const Tally& tally, const FuzzOptions& options, TrialPool& trials) {
  return Diagnosis(options, trials).of(tally);
}

}  // namespace fenceline
