// "This scheduler is correct", as one RapidCheck property:
//
//     RC_GTEST_PROP(MyScheduler, KeepsEveryOrder, ()) { fenceline::assert_correct(my_scheduler); }
//
// A failure prints the shrunk graph, the schedule, the findings and RapidCheck's line to replay it.
#pragma once

#include "model/policy.h"
#include "proptests/generators.h"

namespace fenceline {

struct PropertyOptions {
  // Plain kernels by default. FeatureSet::all() adds the other kinds of node.
  GeneratorOptions graphs;
  // Its stream count is replaced by each case's.
  PolicyOptions policy;
  // RapidCheck runs 100 tests by default, too few to cross every threshold, so each test tries this many graphs.
  uint32_t cases_per_test = 20;
};

// Call it inside a property. The checker and the reference simulator judge each schedule, on one launch and on two.
// A scheduler's exception is a crash, and its missing launch stream is 0. An inconclusive case fails too.
void assert_correct(const Scheduler& scheduler, const PropertyOptions& options = {});
void assert_correct(Policy& policy, const PropertyOptions& options = {});

}  // namespace fenceline
