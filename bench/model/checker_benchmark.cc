// The checker beside a textbook vector-clock checker, on the same schedules.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "model/checker.h"
#include "proptests/generators.h"
#include "sched/segmented.h"

namespace fenceline {
namespace {

// Fidge and Mattern's algorithm: each stream, event and node has a vector of counts, and each edge is then one
// comparison. It takes only runs, records and waits on streams numbered from 0, and does not look for a missing node.
bool textbook_check(const Schedule& schedule, uint32_t streams) {
  using VectorClock = std::vector<uint32_t>;
  const Graph& graph = schedule.graph;
  std::vector<VectorClock> of_stream(streams, VectorClock(streams));
  std::vector<VectorClock> of_event(schedule.event_count());
  std::vector<VectorClock> of_node(graph.size());
  std::vector<StreamId> stream_of(graph.size());
  of_stream[0][0] = 1;
  for (const Op& op : schedule.ops) {
    VectorClock& clock = of_stream[op.stream];
    if (op.kind == OpKind::kRun) {
      ++clock[op.stream];
      of_node[op.target] = clock;
      stream_of[op.target] = op.stream;
    } else if (op.kind == OpKind::kRecord) {
      of_event[op.target] = clock;
    } else {
      std::ranges::transform(clock, of_event[op.target], clock.begin(), std::ranges::max);
    }
  }
  for (NodeId node = 0; node < graph.size(); ++node) {
    const auto has_finished = [&](NodeId earlier, const VectorClock& clock) {
      return clock[stream_of[earlier]] >= of_node[earlier][stream_of[earlier]];
    };
    if (of_node[node][0] == 0 || !has_finished(node, of_stream[0])) return false;
    for (const NodeId predecessor : graph.predecessors(node)) {
      if (!has_finished(predecessor, of_node[node])) return false;
    }
  }
  return true;
}

enum class Judge : uint8_t { kTextbook, kVerdict, kFullReport };

void run(benchmark::State& state, Judge judge, Family family) {
  const uint32_t streams = state.range(1);
  Schedule schedule = schedule_segmented(family_graph(family, state.range(0)), {.streams = streams});
  for (auto iteration : state) {
    bool ok = false;
    if (judge == Judge::kTextbook) {
      ok = textbook_check(schedule, streams);
    } else {
      Report report =
          check(std::move(schedule), judge == Judge::kVerdict ? CheckOptions::verdict_only() : CheckOptions());
      ok = report.verdict == Verdict::kOk;
      schedule = std::move(report.schedule);
    }
    if (!ok) state.SkipWithError("a right schedule was not judged ok");
  }
}

const bool kRegistered = [] {
  for (const Family family :
       {Family::kChain, Family::kLayered, Family::kSeriesParallel, Family::kHub, Family::kDense, Family::kReal}) {
    for (const auto& [judge, name] :
         {std::pair(Judge::kTextbook, "textbook"), {Judge::kVerdict, "verdict"}, {Judge::kFullReport, "full_report"}}) {
      benchmark::RegisterBenchmark(std::string(name) + "/" + std::string(to_string(family)), run, judge, family)
          ->Args({30, 4})
          ->Args({100'000, 4})
          ->Args({100'000, 64})
          ->Unit(benchmark::kMicrosecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace fenceline
