// The first step of a property run: judge the cases and keep a tally.
#include <mutex>

#include "base/process.h"
#include "base/threads.h"
#include "model/notation.h"
#include "proptests/judge.h"
#include "proptests/symptom.h"
#include "workflows/fuzz/fuzz.h"

namespace fenceline {
namespace {

using Clock = std::chrono::steady_clock;

Graph as_plain_kernels(const Graph& graph) {
  GraphBuilder builder;
  for (NodeId node = 0; node < graph.size(); ++node) builder.add_kernel(graph.name(node), graph.cost_us(node));
  for (const auto [from, to] : graph.edges()) builder.add_edge(from, to);
  return std::move(builder).build();
}

std::string describe(const Report& report, Symptom symptom) {
  const Finding& finding = *std::ranges::find(report.findings, symptom, Symptom::of);
  return finding.detail.empty() ? findings_text(report.subject(), {&finding, 1}) : finding.detail;
}

// Enters one case. `plain` is the report on the same graph made of plain kernels.
void enter(Tally& tally, uint64_t index, const Case& tried, FeatureSet used, const Report& report,
           const Report& plain) {
  tally.coverage.add(tried, used, report);
  for (const std::string& note : report.verdict == Verdict::kFault ? report.remarks() : report.notes)
    tally.add_limit(note);
  if (report.verdict == Verdict::kOk) return;
  FailingCase failing = {
      .unusual_streams = tried.streams != Case().streams, .size = tried.graph.flat().size(), .index = index};
  if (report.verdict == Verdict::kInconclusive) {
    failing.seen = why_undecided(report);
    tally.inconclusive.merge({1, failing, failing});
    return;
  }
  ++tally.faulty_cases;
  const std::vector<Symptom> symptoms = symptoms_of(report);
  const auto is_of_buffer_order = [](Symptom symptom) {
    return symptom.kind == FindingKind::kUnordered && symptom.aspect == Symptom::Aspect::kBuffer;
  };
  Signature signature;
  for (const Symptom symptom : symptoms) {
    // Where edges order every use of a buffer, an unordered use is a lost edge told twice.
    if (is_of_buffer_order(symptom) && !used.has(Feature::kConflicts) && symptoms.size() > 1) continue;
    const FeatureSet others = used.without(NodeKind::kKernel);
    const FeatureSet blamed = signature[symptom] =
        shows(plain, symptom) || others.size() == 0 ? FeatureSet::kernels() : others;
    failing.feature_count = blamed.size();
    failing.seen = describe(report, symptom);
    for (const Feature feature : blamed.members()) {
      tally.buckets[{symptom, feature}].merge({1, failing, failing});
    }
  }
  ++tally.cases_by_signature[signature];
}

// The report on the same graph made of plain kernels, where that could clear the graph's other features of blame.
std::optional<Report> plain_report(const Trial& trial, const Case& tried, FeatureSet used, const Report& report) {
  if (report.verdict != Verdict::kFault || FeatureSet::kernels().contains(used)) return std::nullopt;
  return trial(tried.with(as_plain_kernels(tried.graph)), CheckOptions::verdict_only());
}

}  // namespace

Case CasePlan::at(uint64_t index) const {
  if (!exhaustive) return case_of_run(seed, index, generator);
  return {.graph = exhaustive_graph(index, *exhaustive), .streams = generator.streams.value_or(Case().streams)};
}

Verdict FuzzResult::verdict() const {
  if (tally.faulty_cases > 0) return Verdict::kFault;
  const bool is_open = tally.inconclusive.cases > 0 || tally.interrupted || tally.is_unfinished_proof ||
                       (tally.timed_out && tally.coverage.cases == 0);
  return is_open ? Verdict::kInconclusive : Verdict::kOk;
}

Tally run_cases(const FuzzOptions& options, TrialPool& trials) {
  const CasePlan& plan = options.cases;
  const bool may_vary = !plan.exhaustive && plan.generator.features != FeatureSet::kernels();
  std::vector<Tally> tallies(trials.threads());
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> faulty = 0;
  std::mutex progress_mutex;
  // Once there is something to shrink, the last fifth of the time is kept for that.
  const Clock::duration reserve = options.deadline ? (*options.deadline - Clock::now()) / 5 : Clock::duration();
  const auto is_interrupted = [&] { return options.interrupted != nullptr && options.interrupted->load(); };

  // An answer that is under way at the deadline gets a little longer. One that still has not come may be a hang.
  const ScopedCutoff cutoff(options.deadline.transform([&](Clock::time_point deadline) {
    return deadline + std::max<Clock::duration>(std::chrono::seconds(2), reserve / 2);
  }));
  const uint64_t count = plan.only ? 1 : options.shard.size(plan.count);
  for_each_index(count, trials.threads(), [&](uint32_t thread, uint64_t position) {
    Tally& tally = tallies[thread];
    tally.timed_out =
        options.deadline && Clock::now() + (faulty > 0 ? reserve : Clock::duration()) >= *options.deadline;
    if (tally.timed_out) return false;
    const uint64_t index = plan.only.value_or(options.shard.at(position));
    const Case tried = plan.at(index);
    const FeatureSet used = may_vary || tried.graph.size() == 0 ? FeatureSet::of(tried.graph) : FeatureSet::kernels();
    Report report = report_without_schedule(tried.graph);
    std::optional<Report> plain;
    try {
      report = patiently(trials.of(thread), tried, CheckOptions::verdict_only());
      plain = plain_report(trials.of(thread), tried, used, report);
    } catch (const CutOff&) {
      if (report.verdict == Verdict::kOk) report.leave_undecided("its answer had not come when the time ran out");
    }
    tally.interrupted = is_interrupted();
    if (tally.interrupted) return false;
    enter(tally, index, tried, used, report, plain ? *plain : report);

    if (report.verdict == Verdict::kFault) ++faulty;
    if (options.on_progress) {
      const std::scoped_lock lock(progress_mutex);
      options.on_progress(++done, faulty);
    }
    return true;
  });

  Tally total;
  for (const Tally& tally : tallies) total.merge(tally);
  total.is_unfinished_proof = plan.exhaustive && total.coverage.cases < count;
  return total;
}

}  // namespace fenceline
