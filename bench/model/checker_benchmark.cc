// The checker beside two plain vector-clock checkers, on the same schedules.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>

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

// The same, written for speed: each table of clocks is one block, which is not even cleared.
bool flat_array_check(const Schedule& schedule, uint32_t streams) {
  const Graph& graph = schedule.graph;
  std::vector<uint32_t> of_stream(size_t{streams} * streams);
  const auto of_event = std::make_unique_for_overwrite<uint32_t[]>(size_t{streams} * schedule.event_count());
  const auto of_node = std::make_unique_for_overwrite<uint32_t[]>(size_t{streams} * graph.size());
  std::vector<StreamId> stream_of(graph.size());
  const auto row = [&](uint32_t* table, size_t index) { return std::span(table + index * streams, streams); };
  of_stream[0] = 1;
  for (const Op& op : schedule.ops) {
    const std::span clock = row(of_stream.data(), op.stream);
    if (op.kind == OpKind::kRun) {
      ++clock[op.stream];
      std::ranges::copy(clock, row(of_node.get(), op.target).begin());
      stream_of[op.target] = op.stream;
    } else if (op.kind == OpKind::kRecord) {
      std::ranges::copy(clock, row(of_event.get(), op.target).begin());
    } else {
      std::ranges::transform(clock, row(of_event.get(), op.target), clock.begin(), std::ranges::max);
    }
  }
  for (NodeId node = 0; node < graph.size(); ++node) {
    const auto has_finished = [&](NodeId earlier, std::span<const uint32_t> clock) {
      return clock[stream_of[earlier]] >= row(of_node.get(), earlier)[stream_of[earlier]];
    };
    const std::span clock = row(of_node.get(), node);
    if (clock[0] == 0 || !has_finished(node, of_stream)) return false;
    for (const NodeId predecessor : graph.predecessors(node)) {
      if (!has_finished(predecessor, clock)) return false;
    }
  }
  return true;
}

// kVerdict is what `fuzz` asks of each case, and kFullReport what `check` does.
enum class Judge : uint8_t { kTextbook, kFlatArrays, kVerdict, kFullReport };

void run(benchmark::State& state, Judge judge, Family family) {
  const uint32_t streams = state.range(1);
  Schedule schedule = schedule_segmented(family_graph(family, state.range(0)), {.streams = streams});
  for (auto iteration : state) {
    bool ok = false;
    if (judge == Judge::kTextbook) {
      ok = textbook_check(schedule, streams);
    } else if (judge == Judge::kFlatArrays) {
      ok = flat_array_check(schedule, streams);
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
    for (const auto& [judge, name] : {std::pair(Judge::kTextbook, "textbook"),
                                      {Judge::kFlatArrays, "flat_arrays"},
                                      {Judge::kVerdict, "verdict"},
                                      {Judge::kFullReport, "full_report"}}) {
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
