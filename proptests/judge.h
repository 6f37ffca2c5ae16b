// The one way in which anything is judged, whatever the policy and whatever the command:
//
//     plan -> check one launch, then two -> each backend confirms -> the input's and the plan's doubts are added
//
// A policy that crashes, hangs or refuses gets a finding. A case that cannot be judged is inconclusive, never ok.
#pragma once

#include <span>

#include "model/backend.h"
#include "model/checker.h"
#include "model/policy.h"
#include "proptests/generators.h"

namespace fenceline {

// The policy's plan, made safe to check: it is of `graph`, whatever graph the policy attached, and has a launch stream.
// Throws PolicyFailure or Undecided.
Plan vetted_plan(Policy& policy, const Graph& graph, const PolicyOptions& options);

// Why the plan's schedule, once it is written to a file alone, could pass where the policy would not.
std::vector<std::string> doubts_of_a_copy(const Plan& plan, const Graph& graph);

// A report on `graph` with no ops and, as yet, no finding.
Report report_without_schedule(const Graph& graph);

// The stream count is the case's, and times are those of `options.timing`. Throws Undecided only if a backend can run
// nothing at all.
Report judge(Policy& policy, const Case& tried, PolicyOptions options, CheckOptions check,
             std::span<Backend* const> backends);

// One launch of a schedule that no policy made, such as a file's.
Report judge(Schedule schedule, std::span<const std::string> doubts, const CheckOptions& check,
             std::span<Backend* const> backends);

}  // namespace fenceline
