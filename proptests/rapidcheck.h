// The generators as RapidCheck's, with shrinking:
//
//     RC_GTEST_PROP(Pruning, KeepsReachability, ()) {
//       const Graph graph = *gen::graph({.max_nodes = 40});
//       RC_ASSERT(reachability(prune(graph)) == reachability(graph));
//     }
#pragma once

#include <rapidcheck/Gen.h>

#include <functional>
#include <iosfwd>

#include "proptests/generators.h"
#include "proptests/schedules.h"

namespace fenceline {

// How RapidCheck prints a counterexample.
void showValue(const Graph& graph, std::ostream& out);
void showValue(const Case& drawn, std::ostream& out);
void showValue(const Schedule& schedule, std::ostream& out);

namespace gen {

rc::Gen<Graph> graph(const GeneratorOptions& options = {});
// A graph and a stream count.
rc::Gen<Case> test_case(const GeneratorOptions& options = {});
// Your own way of drawing one, with the same shrinking.
rc::Gen<Case> case_drawn_by(std::function<Case(Random&)> draw);
// Shrinks by dropping ops and settings.
rc::Gen<Schedule> schedule(const ScheduleOptions& options = {});
// For further choices inside a property. It does not shrink.
rc::Gen<uint64_t> seed();

}  // namespace gen
}  // namespace fenceline
