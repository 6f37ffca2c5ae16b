#include "workflows/check/check.h"

#include "base/invariant.h"
#include "proptests/judge.h"

namespace fenceline {

Report judge_document(Document document, const std::optional<std::string>& policy, const Setup& setup) {
  if (policy) {
    const Case tried{.graph = document.graph(), .streams = setup.options.streams, .doubts = document.doubts};
    return trials_of(*policy, setup)()(tried, CheckOptions());
  }
  invariant(document.has_ops, "a bare graph is judged under a policy");
  Report report =
      judge(std::move(document.schedule), document.doubts, {.timing = setup.options.timing}, Backends(setup).all());
  report.stats.measured_us = document.measured_us;
  return report;
}

std::vector<std::string> schedule_document(Document& document, const std::string& policy, const Setup& setup) {
  Plan plan = vetted_plan(*make_policy(policy, setup), document.graph(), setup.options);
  document.doubts.append_range(doubts_of_a_copy(plan, document.graph()));
  document.schedule = std::move(plan.schedule);
  document.has_ops = true;
  return std::move(plan.notes);
}

}  // namespace fenceline
