#include "model/checking/analysis.h"

#include <algorithm>
#include <ranges>

#include "model/checking/clocks.h"
#include "model/checking/signal_binding.h"

namespace fenceline::checking {
namespace {

struct PairChecker {
  const Program& program;
  const Demands& demands;
  std::vector<Edge> broken;

  template <class Clocks>
  [[gnu::always_inline]] void run(Tick tick, NodeId node, const Clocks& clocks, ClockId clock) {
    // Nearly every pair holds, so the loop over all of them stores nothing, and its tables stay in registers.
    for (const NodeId before : demands.before(node)) {
      if (!clocks.misses(clock, program.place(before))) [[likely]]
        continue;
      if (program.place(node).tick == tick) list_broken(node, clocks, clock);
      return;
    }
  }

  template <class Clocks>
  [[gnu::noinline]] void list_broken(NodeId node, const Clocks& clocks, ClockId clock) {
    for (const NodeId before : demands.before(node)) {
      if (clocks.misses(clock, program.place(before))) broken.push_back({before, node});
    }
  }
};

}  // namespace

Analysis::Analysis(const Schedule& schedule, uint32_t max_search_states)
    : program_(schedule), max_search_states_(max_search_states) {
  if (!program_.has_signals()) return;
  if (program_.has_choices()) bind_ordered_signals(program_, neighbours());
  Heads(program_, neighbours(), Queues::kIgnored).advance_past_choices(order_);
  order_search();
  if (program_.shares_queues()) {
    queue_search_.emplace(program_, neighbours(), Queues::kHonoured, Route(), max_search_states);
  }

  const Interleavings& progress = *progress_search();
  const auto judge_if_it_starts = [&](NodeId node) {
    if (!progress.can_execute(program_.place(node).tick)) program_.stop_judging(node);
  };
  for (NodeId node = 0; node < program_.flat().size(); ++node) judge_if_it_starts(node);
  judge_if_it_starts(kExit);
}

const Neighbours& Analysis::neighbours() const {
  if (!neighbours_) neighbours_.emplace(program_);
  return *neighbours_;
}

const Interleavings* Analysis::order_search(const Route& route) const {
  if (!program_.has_signals()) return nullptr;
  // Without choices there is one state, whatever the route.
  const Route& key = program_.has_choices() ? route : Route();
  if (const auto known = order_searches_.find(key); known != order_searches_.end()) return &known->second;
  // One search that gives up leaves the verdict open, so the others need not each spend the whole budget.
  const uint32_t max_states = gave_up() ? 1 : max_search_states_;
  return &order_searches_.try_emplace(key, program_, neighbours(), Queues::kIgnored, key, max_states).first->second;
}

const Interleavings* Analysis::deadlock_search() const {
  for (const Interleavings* search : {progress_search(), order_search()}) {
    if (search != nullptr && search->deadlock() != nullptr) return search;
  }
  return nullptr;
}

bool Analysis::gave_up() const {
  return (queue_search_ && queue_search_->gave_up()) ||
         std::ranges::any_of(order_searches_ | std::views::values, &Interleavings::gave_up);
}

std::vector<Edge> Analysis::broken(const Demands& demands, const Route& route) const {
  PairChecker checker{.program = program_, .demands = demands};
  sweep_clocks(program_, order_, route, checker);
  std::vector<Edge> pairs = std::move(checker.broken);
  if (pairs.empty()) return pairs;
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  if (const Interleavings* search = order_search(route)) {
    std::erase_if(pairs,
                  [&](Edge pair) { return search->guarantees(program_.place(pair.from), program_.place(pair.to)); });
  }
  return pairs;
}

}  // namespace fenceline::checking
