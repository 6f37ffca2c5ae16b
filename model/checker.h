// The checker decides, for every possible timing, whether a schedule keeps the pairs that its graph is owed.
//
//     s0: run A; record a           A happens before B: the wait binds to the record.
//     s1: wait a; run B; run C      A also happens before C, which needs no wait of its own.
//
// Stream order, events and host syncs give a fixed happens-before relation, which vector clocks decide in one pass.
// So do reusable signals whose sets and resets are themselves ordered. With others, which set releases an await depends
// on timing: the checker searches the orders in which their ops can execute, and answers inconclusive if they are too
// many.
#pragma once

#include "model/finding.h"
#include "model/node_order.h"
#include "model/timing/timing.h"

namespace fenceline {

struct CheckOptions {
  Timing timing;
  // Give findings their edges, witness and repair.
  bool explain = true;
  // Fill in the times and cross-stream edges of Stats.
  bool measure = true;
  bool name_redundant_waits = true;
  uint32_t max_search_states = 200'000;
  uint32_t max_findings = 100'000;
  // More streams than this on one device are misplaced.
  std::optional<uint32_t> max_streams_per_device;

  // For check_with_relaunch(): fill in Report::masked.
  bool looks_behind_faults = false;

  // The verdict, the findings' pairs and the plain counts: all that a property run needs of a passing case.
  static CheckOptions verdict_only() { return {.explain = false, .measure = false, .name_redundant_waits = false}; }
};

// Judges one launch. The report keeps the schedule, so move in a large one.
Report check(Schedule schedule, const CheckOptions& options = {});

// Judges a policy's schedule: one launch and, if that is clean, two in a row. `both_launches` is for a policy that
// submits other ops the second time; by default they are twice(schedule).
Report check_with_relaunch(Schedule schedule, const CheckOptions& options = {},
                           const Schedule* both_launches = nullptr);

// Judges two launches in a row, given as a schedule of twice(graph). The report has `both_launches` and no `schedule`,
// and all its findings are of FindingKind::kRelaunch.
Report check_relaunch(Schedule both_launches, CheckOptions options = {});

// Whether submitting the report's ops again can show no fault but those that follow from the first launch's.
bool repeats_alike(const Report& first_launch);

// The whole relation between the working nodes, owed or not. Throws Undecided past the search bound.
NodeOrder happens_before(const Schedule& schedule);

}  // namespace fenceline
