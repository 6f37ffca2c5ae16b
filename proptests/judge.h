// The one way in which a policy is judged on a graph, whatever the policy and whatever the job:
//
//     plan -> check one launch, then two -> each backend confirms
//
// A policy that crashes, hangs or refuses gets a finding. A case that cannot be judged is inconclusive, never ok.
#pragma once

#include <span>

#include "model/backend.h"
#include "model/checker.h"
#include "model/policy.h"

namespace fenceline {

// The policy's plan, made safe to check: it is of `graph`, whatever graph the policy attached.
// Throws PolicyFailure or Undecided.
Plan vetted_plan(Policy& policy, const Graph& graph, const PolicyOptions& options);

// A report on `graph` with no ops and, as yet, no finding.
Report report_without_schedule(const Graph& graph);

// Times are those of `options.timing`. Throws Undecided only if a backend can run nothing at all.
Report judge(Policy& policy, const Graph& graph, const PolicyOptions& options, CheckOptions check,
             std::span<Backend* const> backends);

}  // namespace fenceline
