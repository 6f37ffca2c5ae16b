#include "sched/local_search/final_stream.h"

#include <algorithm>

#include "sched/schedule_writer.h"

namespace fenceline::local_search {

void end_on_launch_stream(Rehearsal& rehearsal) {
  const Graph& graph = rehearsal.graph();
  StreamId away = kLaunchStream;
  for (StreamId stream = 0; stream < rehearsal.streams(); ++stream) {
    if (rehearsal.clock_us(stream) > rehearsal.clock_us(away)) away = stream;
  }
  if (away == kLaunchStream || rehearsal.pool().first_of_same_device(away) != kLaunchStream) return;

  // Each turn is a rehearsal of the rest of the graph, so these two bound the cost of this pass on a large one.
  constexpr size_t kMaxTurns = 64;
  constexpr size_t kMaxDistance = 4000;
  const Placement placement = rehearsal.placement();
  std::vector<size_t> turns;
  for (size_t back = 1; back <= std::min<size_t>(graph.size(), kMaxDistance) && turns.size() < kMaxTurns; ++back) {
    const size_t at = graph.size() - back;
    const NodeId node = placement.order[at];
    if (!graph.silent(node) && rehearsal.waits_before(node) > 0) turns.push_back(at);
  }
  const auto swap_from = [&](size_t first, size_t unchanged) {
    rehearsal.rewind(unchanged);
    for (size_t at = unchanged; at < graph.size(); ++at) {
      const StreamId stream = placement.stream[placement.order[at]];
      const bool swaps = at >= first && (stream == away || stream == kLaunchStream);
      rehearsal.place(placement.order[at], swaps ? away + kLaunchStream - stream : stream);
    }
    return rehearsal.total().time_us;
  };
  std::pair best(swap_from(graph.size(), 0), size_t{graph.size()});
  for (const size_t turn : turns) best = std::min(best, {swap_from(turn, turn), turn});
  swap_from(best.second, 0);
}

}  // namespace fenceline::local_search
