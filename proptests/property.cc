#include "proptests/property.h"

#include <rapidcheck.h>

#include "model/notation.h"
#include "proptests/judge.h"
#include "proptests/rapidcheck.h"

namespace fenceline {

void assert_correct(const Scheduler& scheduler, const PropertyOptions& options) {
  SchedulerPolicy policy([&](const Graph& graph, const PolicyOptions& policy_options) {
    try {
      return scheduler(graph, policy_options);
    } catch (const PolicyFailure&) {
      throw;
    } catch (const std::exception& error) {
      throw PolicyFailure(FindingKind::kCrash, error.what());
    }
  });
  assert_correct(policy, options);
}

void assert_correct(Policy& policy, const PropertyOptions& options) {
  SimulatorBackend simulator;
  const auto report_on = [&](const Case& drawn) {
    return judge(policy, drawn, options.policy, CheckOptions::verdict_only(), {{&simulator}});
  };
  // The first of the batch that fails, so that RapidCheck has just one graph to shrink and print.
  const Case drawn = *gen::case_drawn_by([&](Random& random) {
    for (uint32_t tried = 1;; ++tried) {
      const uint64_t seed = random.next();
      Case candidate = case_of_run(seed, random.below(kDefaultCases), options.graphs);
      if (tried >= options.cases_per_test || report_on(candidate).verdict != Verdict::kOk) return candidate;
    }
  });

  const Report report = report_on(drawn);
  RC_TAG(report.stats.streams > 1 ? "several streams" : "one stream, which proves little");
  if (report.verdict == Verdict::kOk) return;
  std::string message = report.verdict == Verdict::kFault ? findings_text(report) : "inconclusive";
  for (const Finding& finding : report.findings) {
    if (!finding.detail.empty()) message += "\n" + finding.detail;
  }
  for (const std::string& note : report.remarks()) message += "\n" + note;
  RC_FAIL(message + "\nin the schedule " + ops_text(report.subject()));
}

}  // namespace fenceline
